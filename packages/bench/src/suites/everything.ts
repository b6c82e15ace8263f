/**
 * `pnpm bench everything [NAME…]`: each feature through each way in at three sizes, and through `lp`
 * and HTTP on odd shapes. Names of features, ways in or shapes choose what is run instead.
 * `LP_CHROMIUM` names the browser.
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { timeBrowser } from "../everything/browser.ts";
import { timeCommandLine } from "../everything/command-line.ts";
import { writeFiles } from "../everything/files.ts";
import type { Timings } from "../everything/measure.ts";
import { timeHttp, timeRecommender } from "../everything/service.ts";
import { type ShapeName, shapes } from "../everything/shapes.ts";
import { timeStartUp } from "../everything/start-up.ts";

/** Each feature, and the one whose model it needs. */
const needs: Record<string, string | undefined> = {
  "read events": undefined,
  "read decisions": undefined,
  simulate: undefined,
  evaluate: undefined,
  "train on decisions": undefined,
  report: "train on decisions",
  "evaluate a model": "train on decisions",
  predict: "train on decisions",
  "train on events": undefined,
  "tune, 2 trials": undefined,
  trace: undefined,
  "paths train": undefined,
  "paths show": "paths train",
  "serve, no model": undefined,
  "serve offline": "train on events",
  "serve paths": "paths train",
};

type Door = (name: ShapeName, features: string[], folder: string) => Promise<Timings>;

/** The command line comes first, as the service uses the models that it leaves. */
const doors: Record<string, Door> = {
  lp: (name, ...rest) => timeCommandLine(shapes[name], ...rest),
  async library(name, features, folder) {
    const script = fileURLToPath(new URL("../everything/node-process.ts", import.meta.url));
    const output = execFileSync(process.execPath, [
      ...process.execArgv,
      script,
      name,
      folder,
      ...features,
    ]);
    return {
      ...JSON.parse(String(output)),
      ...(await timeRecommender(shapes[name], features, folder)),
    };
  },
  HTTP: (name, ...rest) => timeHttp(shapes[name], ...rest),
  browser: (name, features) => timeBrowser(shapes[name], features),
};

const sizes: ShapeName[] = ["tiny", "usual", "tenfold"];
const names = process.argv.slice(2);
const known = [needs, doors, shapes].flatMap(Object.keys);
const unknown = names.find((name) => !known.includes(name));
if (unknown) throw new Error(`"${unknown}" is none of these: ${known.join("; ")}.`);

function chosen<Name extends string>(table: Record<Name, unknown>): Name[] {
  const all = Object.keys(table) as Name[];
  const named = all.filter((name) => names.includes(name));
  return named.length > 0 ? named : all;
}

const notes: string[] = [];

function cell(timing?: number | string): string {
  if (timing === undefined) return "";
  if (typeof timing === "string") return `note ${notes.indexOf(timing) + 1 || notes.push(timing)}`;
  return timing < 995
    ? `${Number(timing.toPrecision(2))} ms`
    : `${Number((timing / 1000).toPrecision(2))} s`;
}

function printTable(header: string[], rows: string[][]): void {
  for (const row of [header, header.map(() => "---"), ...rows])
    console.log(`| ${row.join(" | ")} |`);
  console.log();
}

if (names.length === 0) {
  printTable(
    ["Process", "Time"],
    (await timeStartUp()).map(([name, ms]) => [name, cell(ms)]),
  );
}

const features = chosen(needs).flatMap((feature) => [needs[feature] ?? feature, feature]);
const results = new Map<string, Timings>();
for (const shape of chosen(shapes)) {
  const folder = mkdtempSync(join(tmpdir(), "lp-everything-"));
  try {
    writeFiles(folder, shapes[shape]);
    for (const door of names.length > 0 || sizes.includes(shape) ? chosen(doors) : ["lp", "HTTP"]) {
      const timings = await doors[door](shape, features, folder);
      results.set(`${door} ${shape}`, timings);
      console.error(
        `${shape}, ${door}:`,
        Object.entries(timings)
          .map(([name, timing]) => `${name} ${cell(timing)}`)
          .join("; "),
      );
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const rows = chosen(needs).flatMap((feature) =>
  chosen(doors).flatMap((door) => {
    const cells = chosen(shapes).map((shape) => cell(results.get(`${door} ${shape}`)?.[feature]));
    return cells.some(Boolean) ? [[feature, door, ...cells]] : [];
  }),
);
printTable(["Feature", "Way in", ...chosen(shapes)], rows);
for (const [index, note] of notes.entries()) console.log(`${index + 1}. ${note}`);
