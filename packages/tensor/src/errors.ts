import { LpError } from "@lp/core";

/** A backend that is missing, would not start, ran out of memory or lost its device. */
export class BackendError extends LpError {
  override name = "BackendError";
}
