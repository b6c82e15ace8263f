import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ModelError } from "@lp/core";

/** Any model that can be saved: plain data and typed arrays, with its kind. */
export interface SavedModel {
  kind: string;
}

const modelFile = "lp-model.json";
const formatVersion = 1;
const arrayTypes = { Float32Array, Float64Array, Int32Array, Uint32Array, Uint8Array };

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
  const body = JSON.stringify(model, pack);
  const text = `{"formatVersion":${formatVersion},"sha256":"${digest(body)}","model":${body}}\n`;
  const files = Object.entries({ ...companions, [modelFile]: text });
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

/**
 * Reads the model in `folder`, which must be of one of `kinds`. Its `id` is a digest of its
 * contents, and so names its version.
 */
export async function loadModel<Model extends SavedModel>(
  folder: string,
  ...kinds: Model["kind"][]
): Promise<{ id: string; model: Model }> {
  const file = join(folder, modelFile);
  const text = await readFile(file, "utf8").catch((cause: Error) => {
    throw new ModelError(
      `${folder} holds no model that can be read (${cause.message}). Name the folder that training wrote.`,
      { cause },
    );
  });
  const damaged = new ModelError(`${file} is damaged. Restore it from a copy, or train again.`);
  let saved: { formatVersion: number; sha256: string; model: Model };
  try {
    saved = { ...JSON.parse(text, unpack) };
  } catch {
    throw damaged;
  }
  if (saved.formatVersion > formatVersion) {
    throw new ModelError(
      `${file} has format ${saved.formatVersion}, and this release reads up to ${formatVersion}. Upgrade lp.`,
    );
  }
  const { model, sha256 } = saved;
  if (!model || digest(JSON.stringify(model, pack)) !== sha256) throw damaged;
  if (!kinds.includes(model.kind)) {
    throw new ModelError(
      `${folder} holds a model of kind "${model.kind}", and this needs "${kinds.join('" or "')}".`,
    );
  }
  return { id: sha256.slice(0, 12), model };
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Spells out what JSON would lose: typed arrays, and numbers that are not finite. */
function pack(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (!ArrayBuffer.isView(value)) return value;
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return { $array: value.constructor.name, base64: bytes.toString("base64") };
}

function unpack(
  _key: string,
  value: { $number?: string; $array?: keyof typeof arrayTypes; base64: string } | null,
): unknown {
  if (value?.$number) return Number(value.$number);
  if (!value?.$array) return value;
  return new arrayTypes[value.$array](new Uint8Array(Buffer.from(value.base64, "base64")).buffer);
}
