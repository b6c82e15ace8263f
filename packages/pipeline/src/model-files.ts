import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ModelError } from "@lp/core";
import { type IdentifiedModel, parseModel, type SavedModel, serializeModel } from "./model-text.ts";

const modelFile = "lp-model.json";

/**
 * Writes `model` and any `companions` (file name to text) into `folder`, leaving its other files
 * alone. The model is one file and takes its place last, by a rename, so a reader or a crash finds
 * either the whole earlier model or the whole new one.
 */
export async function saveModel(
  folder: string,
  model: SavedModel,
  companions: Record<string, string> = {},
): Promise<void> {
  const files = Object.entries({ ...companions, [modelFile]: serializeModel(model).text });
  const suffix = `.${randomUUID()}.tmp`;
  await mkdir(folder, { recursive: true });
  try {
    for (const [name, content] of files) {
      await writeFile(join(folder, name + suffix), content, { flush: true });
    }
    for (const [name] of files) await rename(join(folder, name + suffix), join(folder, name));
  } finally {
    await Promise.all(files.map(([name]) => rm(join(folder, name + suffix), { force: true })));
  }
}

/** Reads the model in `folder`, which must be of one of `kinds`. */
export async function loadModel<Model extends SavedModel>(
  folder: string,
  ...kinds: Model["kind"][]
): Promise<IdentifiedModel<Model>> {
  const file = join(folder, modelFile);
  const text = await readFile(file, "utf8").catch((cause: Error) => {
    throw new ModelError(
      `${folder} holds no model that can be read (${cause.message}). Name the folder that training wrote.`,
      { cause },
    );
  });
  return parseModel(text, file, ...kinds);
}
