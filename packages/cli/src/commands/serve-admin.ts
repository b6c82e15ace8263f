import { pipeline } from "node:stream/promises";
import { percent } from "@lp/core";
import type { Model, Rollout } from "@lp/serve";
import { Command, Option } from "commander";
import { jsonOption, prepareFolder } from "../options.ts";
import { withStore } from "../store-log.ts";
import { print, withProgress } from "../terminal.ts";

export interface StoreFlags {
  store: string;
  json?: boolean;
}

/** These work on the store itself, in their own process, so they never hold up a request. */
export function adminCommands(): Command[] {
  return [promoteCommand(), rollbackCommand(), updateCommand(), exportCommand(), eraseCommand()];
}

export function withStoreOption(command: Command): Command {
  const option = new Option("--store <file or URL>", "a SQLite file, or a postgres:// URL");
  return command.addOption(option.env("LP_STORE").makeOptionMandatory());
}

export async function readModel(folder: string): Promise<Model> {
  const { loadModel } = await import("@lp/pipeline/node");
  return (await loadModel<Model>(folder, "offline", "paths")).model;
}

function promoteCommand(): Command {
  type Flags = StoreFlags & { share?: number; shadow?: boolean; override?: string };
  return withStoreOption(new Command("promote"))
    .description("judge a model against the policy now serving, and act on the verdict")
    .argument("<dir>", "a folder that lp train, lp paths train or lp serve update wrote")
    .option("--share <x>", "the share of learners for a trial (default: 0.2)", Number)
    .option("--override <reason>", "serve it whatever the verdict: to all, or to --share")
    .addOption(
      new Option("--shadow", "record its choices, and serve none").conflicts(["share", "override"]),
    )
    .addOption(jsonOption())
    .action(async (folder: string, flags: Flags) => {
      const { share, shadow, override } = flags;
      const rollout = await withProgress(async (job) => {
        const [{ promote }, model] = await Promise.all([import("@lp/serve"), readModel(folder)]);
        return withStore(flags.store, (store) =>
          promote(store, model, { share, shadow, override, ...job }),
        );
      });
      print(rollout, flags.json, describeRollout);
      if (["refuse", "wait", "roll-back"].includes(rollout.change.action)) process.exitCode = 2;
    });
}

function rollbackCommand(): Command {
  return withStoreOption(new Command("rollback"))
    .description("end the trial or the shadow, or else return to the policy before")
    .addOption(jsonOption())
    .action(async (flags: StoreFlags) => {
      const { rollBack } = await import("@lp/serve");
      print(await withStore(flags.store, rollBack), flags.json, describeRollout);
    });
}

function updateCommand(): Command {
  return withStoreOption(new Command("update"))
    .description("update the serving path policy on its own sessions, as a candidate to promote")
    .requiredOption("--out <dir>", "the folder for the candidate")
    .action(async (flags: StoreFlags & { out: string }) => {
      const [{ updatePaths }, { saveModel }] = await Promise.all([
        import("@lp/serve"),
        import("@lp/pipeline/node"),
      ]);
      await prepareFolder(flags.out, "paths");
      await withProgress(async (job) => {
        await saveModel(
          flags.out,
          await withStore(flags.store, (store) => updatePaths(store, job)),
        );
      });
      print(
        flags.out,
        false,
        (folder) => `The candidate is in ${folder}. Judge it with lp serve promote.`,
      );
    });
}

function exportCommand(): Command {
  type Flags = StoreFlags & { learner?: string; format?: "csv" | "jsonl"; allVersions?: boolean };
  return withStoreOption(new Command("export"))
    .description("print the store as an event log, or all that it holds about one learner")
    .addOption(
      new Option("--format <name>", "the log's format (default: jsonl)").choices(["jsonl", "csv"]),
    )
    .option("--all-versions", "keep every version's actions, and not only the serving one's")
    .addOption(
      new Option("--learner <id>", "this learner's decisions, as JSON").conflicts([
        "format",
        "allVersions",
      ]),
    )
    .action(async ({ store: location, learner, ...flags }: Flags) => {
      const { exportLog } = await import("@lp/serve");
      await withStore(location, async (store) => {
        if (learner !== undefined)
          return console.log(
            JSON.stringify({ decisions: await store.records.exportLearner(learner) }),
          );
        await withProgress((job) =>
          pipeline(exportLog(store, { ...flags, ...job }), process.stdout, { end: false }),
        );
      });
    });
}

function eraseCommand(): Command {
  return withStoreOption(new Command("erase"))
    .description("delete all that is stored about a learner")
    .requiredOption("--learner <id>", "the learner")
    .addOption(jsonOption())
    .action(async (flags: StoreFlags & { learner: string }) => {
      const erased = await withStore(flags.store, (store) =>
        store.records.eraseLearner(flags.learner),
      );
      print({ erased }, flags.json, () => `Decisions erased, with their outcomes: ${erased}.`);
    });
}

const consequences: Record<NonNullable<Rollout["change"]>["action"], string> = {
  deploy: "now serves everyone.",
  trial: "starts a trial. Promote it again later to judge that.",
  shadow: "now runs in shadow.",
  refuse: "is refused, and nothing changes. To try it anyway: --share 0.2 --override REASON",
  wait: "stays on trial. Promote it again later.",
  "roll-back": "is withdrawn.",
};

function describeRollout({ serving, candidate, change }: Rollout): string {
  const role = candidate?.share
    ? `On trial with ${percent(candidate.share, 1)} of learners`
    : "In shadow";
  return [
    change?.verdict && `Verdict on ${change.version}: ${change.verdict}`,
    ...(change?.reasons ?? []).map((reason) => `  ${reason}`),
    change?.override && `Overridden: ${change.override}`,
    change && `${change.version} ${consequences[change.action]}`,
    `Serving: ${serving}`,
    candidate && `${role}: ${candidate.version}`,
  ]
    .filter(Boolean)
    .join("\n");
}
