import type { BackendReport } from "@lp/tensor";
import { Command } from "commander";
import { jsonOption, parsePositiveCount } from "../options.ts";
import { print, withProgress } from "../terminal.ts";

export function backendsCommand(): Command {
  return new Command("backends")
    .description("list the tensor backends, check each against the reference, and time it")
    .option("--batch-size <n>", "rows in the timed training step", parsePositiveCount, 512)
    .addOption(jsonOption())
    .action(async ({ batchSize, json }: { batchSize: number; json?: boolean }) => {
      const { surveyBackends, useBackend } = await import("@lp/tensor");
      const backends = await withProgress((job) => surveyBackends({ ...job, batchSize }));
      const auto = await useBackend("auto", { batchSize });
      print({ backends, auto }, json, () =>
        [...backends.map(describe), `\nauto takes ${auto.name}: ${auto.description}.`].join("\n"),
      );
      if (backends.some((backend) => backend.available && !backend.agrees)) process.exitCode = 1;
    });
}

function describe(backend: BackendReport): string {
  const name = backend.name.padEnd(12);
  if (!backend.available) return `${name}Not available. ${backend.problem}`;
  const { description, difference, agrees, milliseconds } = backend;
  const check = `${agrees ? "Agrees" : "DISAGREES"} with the reference (largest difference ${difference.toExponential(0)})`;
  return `${name}${description}\n${" ".repeat(name.length)}${check}; ${milliseconds.toFixed(1)} ms a training step.`;
}
