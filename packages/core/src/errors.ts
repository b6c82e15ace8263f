const brand = Symbol.for("@lp/error");

/** A fault that the caller can mend. Its message says what arrived and what to do about it. */
export class LpError extends Error {
  override name = "LpError";
  readonly [brand] = true;
}

/**
 * Whether `error` is an {@link LpError}. Unlike `instanceof`, it also recognises errors from
 * another copy of this module: `@lp/ope` bundles one, and ESM and CJS each have their own.
 */
export function isLpError(error: unknown): error is LpError {
  return error instanceof Error && brand in error;
}

/** Where in a log a fault lies. Rows count from 1 and leave out the header. */
export interface LogPlace {
  file?: string;
  row?: number;
  column?: string;
}

/** A log, catalog or graph that cannot be used as it is. */
export class LogError extends LpError {
  override name = "LogError";

  constructor(
    readonly place: LogPlace,
    readonly problem: string,
    readonly remedy: string,
  ) {
    const where = [
      place.file,
      place.row === undefined ? undefined : `row ${place.row}`,
      place.column === undefined ? undefined : `column ${JSON.stringify(place.column)}`,
    ].filter((part) => part !== undefined);
    super(`${where.length > 0 ? `${where.join(", ")}: ` : ""}${problem}. ${remedy}.`);
  }
}

/** An option or a configuration value outside what is allowed. */
export class OptionError extends LpError {
  override name = "OptionError";
}

/** Training reached values that are not finite, or that no policy could earn. */
export class DivergenceError extends LpError {
  override name = "DivergenceError";
}

/** A saved model that is damaged, of another kind, or from a newer release. */
export class ModelError extends LpError {
  override name = "ModelError";
}
