import { access, constants, mkdir } from "node:fs/promises";
import { type JobOptions, OptionError } from "@lp/core";
import type { BackendName } from "@lp/tensor";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ZodType } from "zod";

/** What {@link withModelOptions} adds to a command's options. */
export interface ModelFlags {
  config?: string;
  seed?: number;
  backend?: BackendName | "auto";
  json?: boolean;
}

export function parseCount(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, 0 or more.");
}

export function parsePositiveCount(text: string): number {
  if (/^0*[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, 1 or more.");
}

export function parseNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number, such as 0.5.");
}

/** The parser of an option that may be given several times. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export const seedOption = (): Option =>
  new Option("--seed <n>", "seed for every random choice").argParser(parseCount);

export const jsonOption = (): Option => new Option("--json", "print the result as JSON");

export const configOption = (): Option => new Option("--config <file>", "settings, as JSON");

export const backendOption = (): Option =>
  new Option("--backend <name>", "where tensors are computed (default: auto)").choices([
    "auto",
    "simd",
    "cpu",
    "webgpu",
    "tensorflow",
  ]);

/** Adds the options of every command that fits a model. */
export function withModelOptions(command: Command): Command {
  return command
    .addOption(configOption())
    .addOption(seedOption())
    .addOption(backendOption())
    .addOption(jsonOption());
}

/** Reads the file of `--config`. Its parser is loaded only now, as it would slow every start. */
export async function loadConfig<Config>(
  path: string | undefined,
  schema: ZodType<Config>,
): Promise<Config> {
  const { readConfig } = await import("./config.ts");
  return readConfig(path, schema);
}

/**
 * Makes the folder of `--out`, so that one which cannot be written fails before the long work.
 * A model there may be replaced only by another of its `kind`.
 */
export async function prepareFolder(folder: string, kind: "offline" | "paths"): Promise<void> {
  const { loadModel } = await import("@lp/pipeline/node");
  const [other, maker] =
    kind === "paths" ? (["offline", "lp train"] as const) : (["paths", "lp paths train"] as const);
  if (await loadModel(folder, other).catch(() => undefined)) {
    throw new OptionError(
      `${folder} holds a model from ${maker}, which this one would replace. Name another folder with --out.`,
    );
  }
  await mkdir(folder, { recursive: true });
  await access(folder, constants.W_OK);
}

export async function startBackend(name: ModelFlags["backend"], job: JobOptions): Promise<void> {
  const { useBackend } = await import("@lp/tensor");
  const { name: chosen, description } = await useBackend(name);
  job.onNotice?.(`Computing on ${chosen}: ${description}.`);
}
