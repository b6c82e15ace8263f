import { pipeline } from "node:stream/promises";
import { type JobOptions, OptionError } from "@lp/core";
import type { ReadOptions, States, StatesOptions } from "@lp/io";
import type { OfflineModel } from "@lp/pipeline";
import { Command } from "commander";
import { untilInterrupted, withTableOptions } from "../log-options.ts";
import { backendOption, jsonOption, type ModelFlags, startBackend } from "../options.ts";
import { plain, withProgress } from "../terminal.ts";

type Flags = ReadOptions & Pick<ModelFlags, "backend" | "json">;

interface Prediction {
  actions: readonly string[];
  /** `[rows, actions]` */
  probabilities: Float32Array;
}

const pieceLength = 65_536;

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
      const prediction = await withProgress((job) => predict(folder, path, flags, job));
      const text = flags.json ? asJson(prediction) : asTable(prediction);
      await pipeline(text, process.stdout, { end: false });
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
  const options = { ...flags, ...job, stateless, actions: actions.length };
  const states = path === undefined ? { rows: 1, state: [] } : await loadStates(path, options);
  await startBackend(flags.backend, job);
  const { OfflinePolicy } = await import("@lp/pipeline");
  return { actions, probabilities: await new OfflinePolicy(model).predict(states) };
}

async function loadStates(path: string, options: StatesOptions): Promise<States> {
  const { readStates } = await import("@lp/io");
  return untilInterrupted((signal) => readStates(path, { ...options, signal }));
}

function* asJson(prediction: Prediction): Generator<string> {
  yield `{"actions":${JSON.stringify(prediction.actions)},"probabilities":[`;
  yield* inPieces(prediction, (row, index) => `${index > 0 ? "," : ""}${JSON.stringify(row)}`);
  yield "]}\n";
}

function* asTable(prediction: Prediction): Generator<string> {
  // The prefix also keeps an action's name from being read as a formula in a spreadsheet.
  const header = prediction.actions.map((name) => `p_${plain(name.replace(/\s/g, " "))}`);
  yield `${header.join("\t")}\n`;
  yield* inPieces(prediction, (row) => `${row.map((value) => value.toPrecision(6)).join("\t")}\n`);
}

/** The rows as `write` words them. All together they may be longer than a string can be. */
function* inPieces(
  { actions, probabilities }: Prediction,
  write: (row: number[], index: number) => string,
): Generator<string> {
  const width = actions.length;
  let text = "";
  for (let index = 0; index * width < probabilities.length; index++) {
    text += write(Array.from(probabilities.subarray(index * width, (index + 1) * width)), index);
    if (text.length < pieceLength) continue;
    yield text;
    text = "";
  }
  yield text;
}
