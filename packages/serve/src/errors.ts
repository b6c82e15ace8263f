import { LpError } from "@lp/core";

/** A request that cannot be carried out as it stands. Nothing was stored. */
export class RequestError extends LpError {
  override name = "RequestError";

  constructor(
    readonly code: "invalid" | "not-found" | "conflict" | "blocked",
    message: string,
  ) {
    super(message);
  }
}

/** A store that cannot be opened, or that another release wrote. */
export class StoreError extends LpError {
  override name = "StoreError";
}
