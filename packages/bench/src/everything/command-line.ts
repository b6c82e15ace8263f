import { spawnSync } from "node:child_process";
import { lp } from "../command.ts";
import { measure, type Timings } from "./measure.ts";
import type { Shape } from "./shapes.ts";

const mostSeconds = 300;

function run(folder: string, args: string): void {
  const { status, stderr, error } = spawnSync(process.execPath, [lp, ...args.split(" ")], {
    cwd: folder,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 1000 * mostSeconds,
  });
  if (error) throw new Error(`It did not end in ${mostSeconds} s.`);
  if (status !== 0) throw new Error(stderr.trim().split("\n").at(-1));
}

/** Whole runs of `lp`, from the start of the process to its files. Leaves the models in `folder`. */
export function timeCommandLine(
  shape: Shape,
  only: readonly string[],
  folder: string,
): Promise<Timings> {
  const commands = {
    "read events": "inspect events.csv",
    "read decisions": "inspect decisions.csv",
    simulate: `simulate --learners ${shape.learners} --sessions 1 --out simulated.csv`,
    evaluate: "evaluate decisions.csv",
    "train on decisions": "train decisions.csv --out decisions",
    "evaluate a model": "evaluate decisions.csv --policy decisions",
    predict: "predict decisions decisions.csv",
    "train on events": "train events.csv --out offline",
    "tune, 2 trials": "tune events.csv --trials 2 --out tuned",
    trace: "trace events.csv",
    "paths train": "paths train events.csv --out paths",
    "paths show": "paths show paths --log events.csv --learner learner-0",
  };
  const jobs = Object.entries(commands).map(([feature, args]) => [
    feature,
    () => run(folder, args),
  ]);
  return measure(Object.fromEntries(jobs), only);
}
