import type { OfflineModel } from "@lp/pipeline";
import { Command } from "commander";
import { type OfflineFlags, startBackend } from "../offline-options.ts";
import { backendOption, jsonOption } from "../options.ts";
import { print, withProgress } from "../terminal.ts";

export function predictCommand(): Command {
  return new Command("predict")
    .description("give a trained policy's action probabilities for each row of states")
    .argument("<dir>", "a folder that lp train wrote")
    .argument("<states>", "a file with state_0, state_1… and optionally mask_0, mask_1…")
    .addOption(backendOption())
    .addOption(jsonOption())
    .action(async (folder: string, path: string, flags: Pick<OfflineFlags, "backend" | "json">) => {
      const result = await withProgress(async (job) => {
        const [{ readStates }, { OfflinePolicy }, { loadModel }] = await Promise.all([
          import("@lp/io"),
          import("@lp/pipeline"),
          import("@lp/pipeline/node"),
        ]);
        const { model } = await loadModel<OfflineModel>(folder, "offline");
        const states = await readStates(path, job);
        await startBackend(flags.backend, job);
        const table = await new OfflinePolicy(model).predict(states);
        const { actions } = model;
        const row = (index: number): number[] =>
          Array.from(table.subarray(index * actions.length, (index + 1) * actions.length));
        return {
          actions,
          probabilities: Array.from({ length: states.rows }, (_, index) => row(index)),
        };
      });
      // The prefix also keeps an action's name from being read as a formula in a spreadsheet.
      print(result, flags.json, ({ actions, probabilities }) =>
        [
          actions.map((name) => `p_${name.replace(/\s/g, " ")}`),
          ...probabilities.map((row) => row.map((value) => value.toPrecision(6))),
        ]
          .map((cells) => cells.join("\t"))
          .join("\n"),
      );
    });
}
