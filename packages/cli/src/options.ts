import { InvalidArgumentError, Option } from "commander";

export function parseCount(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, 0 or more.");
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
