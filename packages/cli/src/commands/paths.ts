import { Command } from "commander";
import { pathsShowCommand } from "./paths-show.ts";
import { pathsTrainCommand } from "./paths-train.ts";

export function pathsCommand(): Command {
  return new Command("paths")
    .description("personal learning paths, with reasons")
    .addCommand(pathsTrainCommand())
    .addCommand(pathsShowCommand());
}
