import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { backendsCommand } from "./commands/backends.ts";
import { evaluateCommand } from "./commands/evaluate.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { pathsCommand } from "./commands/paths.ts";
import { predictCommand } from "./commands/predict.ts";
import { serveCommand } from "./commands/serve.ts";
import { simulateCommand } from "./commands/simulate.ts";
import { traceCommand } from "./commands/trace.ts";
import { trainCommand } from "./commands/train.ts";
import { tuneCommand } from "./commands/tune.ts";

/** Each command imports the libraries that it needs when it runs, so that `lp` starts quickly. */
export function createProgram(): Command {
  const program = new Command("lp")
    .description("What each learner should do next, and whether that is really better.")
    .version(manifest.version);
  program.addCommand(inspectCommand());
  program.addCommand(trainCommand());
  program.addCommand(evaluateCommand());
  program.addCommand(predictCommand());
  program.addCommand(tuneCommand());
  program.addCommand(simulateCommand());
  program.addCommand(traceCommand());
  program.addCommand(pathsCommand());
  program.addCommand(serveCommand());
  program.addCommand(backendsCommand());
  return program;
}
