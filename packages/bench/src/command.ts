import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const lp = fileURLToPath(new URL("../../cli/bin/lp.js", import.meta.url));
const reportMemory =
  'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

/** Runs the built `lp` with `--json`, and measures its wall time and peak memory. */
export function measureLp<Result>(...args: string[]): {
  result: Result;
  seconds: number;
  gigabytes: number;
} {
  const start = performance.now();
  const { stdout, status } = spawnSync(
    process.execPath,
    ["--import", reportMemory, lp, ...args, "--json"],
    {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
      maxBuffer: 2 ** 28,
    },
  );
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`lp ${args[0]} failed.`);
  const [result, kilobytes] = stdout.trim().split("\n");
  return { result: JSON.parse(result), seconds, gigabytes: (Number(kilobytes) * 1024) / 1e9 };
}
