import { type JobOptions, OptionError } from "@lp/core";
import type { ReadOptions } from "@lp/io";
import type { OfflineModel } from "@lp/pipeline";
import { Command } from "commander";
import { withTableOptions } from "../log-options.ts";
import { backendOption, jsonOption, type ModelFlags, startBackend } from "../options.ts";
import { print, withProgress } from "../terminal.ts";

type Flags = ReadOptions & Pick<ModelFlags, "backend" | "json">;

interface Prediction {
  actions: readonly string[];
  /** `[row][action]` */
  probabilities: number[][];
}

export function predictCommand(): Command {
  const command = new Command("predict")
    .description("give a trained policy's action probabilities for each row of states")
    .argument("<model>", "a folder that lp train wrote")
    .argument(
      "[states]",
      "a file with state_0, state_1… and optionally mask_0, mask_1…; a model that was trained with no state needs none",
    )
    .addOption(backendOption())
    .addOption(jsonOption());
  return withTableOptions(command, "Reading the states:", "state_*=feature_*").action(
    async (folder: string, path: string | undefined, flags: Flags) => {
      print(await withProgress((job) => predict(folder, path, flags, job)), flags.json, describe);
    },
  );
}

async function predict(
  folder: string,
  path: string | undefined,
  flags: Flags,
  job: JobOptions,
): Promise<Prediction> {
  const { loadModel } = await import("@lp/pipeline/node");
  const { model } = await loadModel<OfflineModel>(folder, "offline");
  const { actions, encoding } = model;
  const stateless = encoding.kind === "decisions" && encoding.scaler.center.length === 0;
  if (path === undefined && !stateless)
    throw new OptionError(`Give a file of states, as in lp predict ${folder} states.csv.`);
  const states =
    path === undefined
      ? { rows: 1, state: [] }
      : await (await import("@lp/io")).readStates(path, { ...flags, ...job, stateless });
  await startBackend(flags.backend, job);
  const { OfflinePolicy } = await import("@lp/pipeline");
  const table = await new OfflinePolicy(model).predict(states);
  const probabilities = Array.from({ length: states.rows }, (_, row) =>
    Array.from(table.subarray(row * actions.length, (row + 1) * actions.length)),
  );
  return { actions, probabilities };
}

function describe({ actions, probabilities }: Prediction): string {
  // The prefix also keeps an action's name from being read as a formula in a spreadsheet.
  const header = actions.map((name) => `p_${name.replace(/\s/g, " ")}`);
  const rows = probabilities.map((row) => row.map((value) => value.toPrecision(6)));
  return [header, ...rows].map((cells) => cells.join("\t")).join("\n");
}
