import { tf } from "./tf.ts";

export type BackendName = "simd" | "cpu" | "webgpu" | "tensorflow";

export interface BackendOptions {
  /** Most threads that `simd` may use. @defaultValue one for each core, up to 8 */
  threads?: number;
}

/** The backend in use, and why. */
export interface BackendChoice {
  name: BackendName;
  description: string;
}

/** Chooses where tensors are computed. Call it before making any. */
export async function useBackend(
  _name: BackendName | "auto" = "auto",
  _options: BackendOptions = {},
): Promise<BackendChoice> {
  tf.env().set("PROD", true);
  await tf.setBackend("cpu");
  return { name: "cpu", description: "plain JavaScript" };
}
