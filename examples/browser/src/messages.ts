import type { Progress } from "@lp/core";
import type { ProblemName } from "@lp/simulator";
import type { BackendName } from "@lp/tensor";

/** What the page asks of the worker. */
export interface Job {
  source: File | ProblemName;
  backend: BackendName | "auto";
  steps?: number;
}

/** What the worker tells the page. `curves` and `report` are markup from `@lp/report`. */
export type Update =
  | { kind: "device"; description: string }
  | { kind: "progress"; progress: Progress }
  | { kind: "curves"; curves: string }
  | { kind: "done"; verdict: string; report: string; truth?: string }
  | { kind: "error"; message: string };
