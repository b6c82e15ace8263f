import { BackendError } from "./errors.ts";

interface Builtins {
  "node:module": typeof import("node:module");
  "node:os": typeof import("node:os");
  "node:url": typeof import("node:url");
  "node:util": typeof import("node:util");
  "node:worker_threads": typeof import("node:worker_threads");
}

/** One of Node's own modules, or `undefined` in a browser. Bundlers do not see this as an import. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] | undefined {
  return globalThis.process?.getBuiltinModule?.(name) as Builtins[Name] | undefined;
}

/** Loads the first of these optional packages that is installed. Without any, says `advice`. */
export async function loadOptional<Module>(names: string[], advice: string): Promise<Module> {
  const [module, url] = [builtin("node:module"), builtin("node:url")];
  if (!module || !url) throw new BackendError(`${names.at(-1)} needs Node 20.16 or later.`);
  const { resolve } = module.createRequire(import.meta.url);
  for (const name of names) {
    let file: string;
    try {
      file = resolve(name);
    } catch {
      continue;
    }
    try {
      return await import(
        /* webpackIgnore: true */ /* @vite-ignore */ url.pathToFileURL(file).href
      );
    } catch (cause) {
      const [reason] = (cause as Error).message.split("\n");
      throw new BackendError(
        `${name} is installed, but did not load (${reason}). Reinstall it, with its install script allowed to run.`,
        { cause },
      );
    }
  }
  throw new BackendError(advice);
}
