import { once } from "node:events";
import type { Model } from "@lp/serve";
import { Command } from "commander";
import { type CourseFlags, loadCourse } from "../course-options.ts";
import {
  backendOption,
  configOption,
  loadConfig,
  type ModelFlags,
  parseCount,
  startBackend,
} from "../options.ts";
import { plain } from "../terminal.ts";
import { adminCommands, readModel, type StoreFlags, withStoreOption } from "./serve-admin.ts";

interface Flags extends StoreFlags, CourseFlags, ModelFlags {
  model?: string;
  port?: number;
  host?: string;
}

export function serveCommand(): Command {
  const start = withStoreOption(new Command("start"))
    .description("run the service (the default)")
    .option(
      "--catalog <file>",
      "content_id, skills, and optionally difficulty, type and title (default: the store's last one, or else the items of --model)",
    )
    .option("--prerequisites <file>", "prerequisite, skill")
    .option("--model <dir>", "serve this model to everyone, without judging it")
    .option("--port <n>", "0 takes any free one (default: 8080)", parseCount)
    .option("--host <address>", "any but loopback needs LP_TOKEN (default: 127.0.0.1)")
    .option("--seed <n>", "makes the draws repeatable (default: none)", parseCount)
    .addOption(configOption())
    .addOption(backendOption())
    .showHelpAfterError("lp serve --help lists its options and its other commands.")
    .action(serve);
  const command = new Command("serve")
    .description("recommend over HTTP, record what comes of it, and roll new policies out")
    .usage("--store <file or URL> [--catalog <file>] [--model <dir>] [options] | <command>")
    .addHelpText(
      "after",
      "\nFor the service's options: lp serve start --help\nLP_TOKEN and LP_ADMIN_TOKEN hold its tokens.",
    )
    .addCommand(start, { isDefault: true });
  for (const other of adminCommands()) command.addCommand(other);
  return command;
}

async function serve(flags: Flags): Promise<void> {
  const onNotice = (message: string): void => console.error(`Note: ${plain(message)}`);
  const { listen, serveConfig } = await import("@lp/serve");
  const config = await loadConfig(flags.config, serveConfig);
  const { catalog, prerequisites } = await loadCourse(flags, { onNotice });
  if (flags.backend) await startBackend(flags.backend, { onNotice });
  const model: Model | undefined =
    flags.model === undefined ? undefined : await readModel(flags.model);
  const { store, seed, port, host } = flags;
  const { LP_TOKEN, LP_ADMIN_TOKEN } = process.env;
  const tokens = { token: LP_TOKEN || undefined, adminToken: LP_ADMIN_TOKEN || undefined };
  const service = await listen(
    { ...config, store, catalog, prerequisites, model, seed, onNotice },
    { port, host, ...tokens, onNotice },
  );
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  console.log(`Listening on ${service.url}`);
  await stopped;
  await service.close();
}
