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
import { plain } from "./terminal.ts";

const examples = `
Examples:
  lp simulate --out events.csv       a simulated log, to try the others on
  lp inspect events.csv              check how a log is read
  lp train events.csv --out model    a policy, its verdict and model/report.html

lp COMMAND --help lists a command's options.`;

/** Each command imports the libraries that it needs when it runs, so that `lp` starts quickly. */
export function createProgram(): Command {
  const program = new Command("lp")
    .description("What each learner should do next, and whether that is really better.")
    .version(manifest.version)
    .addCommand(inspectCommand())
    .addCommand(trainCommand())
    .addCommand(evaluateCommand())
    .addCommand(predictCommand())
    .addCommand(tuneCommand())
    .addCommand(simulateCommand())
    .addCommand(traceCommand())
    .addCommand(pathsCommand())
    .addCommand(serveCommand())
    .addCommand(backendsCommand())
    .addHelpText("after", examples);
  setManners(program);
  return program;
}

/** Gives a command and all those under it the same short help, and the same form of error. */
function setManners(command: Command): void {
  command.configureHelp({ subcommandTerm: (each) => each.name() }).configureOutput({
    outputError(message, write) {
      write(plain(message.replace(/^error:/, "lp:")));
      if (message.includes("too many arguments")) write(`${adviseOnExcess(command)}\n`);
    },
  });
  command.commands.forEach(setManners);
}

/** A shell splits at spaces, and turns logs/*.csv into many arguments. */
function adviseOnExcess({ args, registeredArguments }: Command): string {
  if (args.some((text) => /^[\w*]+=/.test(text))) {
    return 'Join the pairs of --map with commas, in quotes: --map "student_id=User ID,content_id=item".';
  }
  const spaces = "Put a name that has spaces in quotes.";
  return registeredArguments[0]?.name() === "log"
    ? `${spaces} To read several files, name their folder, or quote a pattern: "logs/*.csv".`
    : spaces;
}
