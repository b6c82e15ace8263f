import { execFileSync } from "node:child_process";
import { lp } from "../command.ts";
import { time } from "../timing.ts";

const importing = (name: string): string[] => [
  "--input-type=module",
  "--eval",
  `import "@lp/${name}"`,
];
const packages = ["ope", "encoding", "io", "tensor", "report", "pipeline", "serve"];

/** The median wall time of a whole process, in milliseconds, by what it does. */
export async function timeStartUp(): Promise<[string, number][]> {
  const processes: [string, string[]][] = [
    ["Node alone", ["--eval", ""]],
    ["`lp --help`", [lp, "--help"]],
    ...packages.map((name): [string, string[]] => [`Import \`@lp/${name}\``, importing(name)]),
  ];
  const rows: [string, number][] = [];
  for (const [name, args] of processes) {
    const run = (): unknown => execFileSync(process.execPath, args, { cwd: import.meta.dirname });
    rows.push([name, await time(run)]);
  }
  return rows;
}
