import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const lp = fileURLToPath(new URL("../../../cli/bin/lp.js", import.meta.url));

export interface Server {
  url: string;
  child: ChildProcess;
  /** Sends a signal, and gives the exit code and all that was written to standard error. */
  stop(signal: NodeJS.Signals): Promise<{ code: number | null; errors: string }>;
}

/** Starts the built `lp serve` on a free port of loopback. */
export async function startServer(...args: string[]): Promise<Server> {
  const child = spawn(process.execPath, [lp, "serve", "--port", "0", ...args]);
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  const closed = once(child, "close");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  if (typeof line !== "string") throw new Error(errors);
  return {
    url: line.replace("Listening on ", ""),
    child,
    async stop(signal) {
      child.kill(signal);
      return { code: (await closed)[0], errors };
    },
  };
}
