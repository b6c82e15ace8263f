import { createHash } from "node:crypto";
import { ModelError } from "@lp/core";

/** Any model that can be saved: plain data and typed arrays, with its kind. */
export interface SavedModel {
  kind: string;
}

/** A model with a digest of its contents, which names its version. */
export interface IdentifiedModel<Model> {
  id: string;
  model: Model;
}

const formatVersion = 1;
const idLength = 12;
const arrayTypes = { Float32Array, Float64Array, Int32Array, Uint32Array, Uint8Array };

/** A model as one JSON text, with its format version and a checksum. */
export function serializeModel(model: SavedModel): { id: string; text: string } {
  const body = JSON.stringify(model, pack);
  const sha256 = digest(body);
  const text = `{"formatVersion":${formatVersion},"sha256":"${sha256}","model":${body}}\n`;
  return { id: sha256.slice(0, idLength), text };
}

/** Reads a model, which must be whole and of one of `kinds`. Errors call it `name`. */
export function parseModel<Model extends SavedModel>(
  text: string,
  name: string,
  ...kinds: Model["kind"][]
): IdentifiedModel<Model> {
  const damaged = new ModelError(`${name} is damaged. Restore it from a copy, or train again.`);
  let saved: { formatVersion: number; sha256: string; model: Model };
  try {
    saved = { ...JSON.parse(text, unpack) };
  } catch {
    throw damaged;
  }
  if (saved.formatVersion > formatVersion) {
    throw new ModelError(
      `${name} has format ${saved.formatVersion}, and this release reads up to ${formatVersion}. Upgrade lp.`,
    );
  }
  const { model, sha256 } = saved;
  if (!model || digest(JSON.stringify(model, pack)) !== sha256) throw damaged;
  if (!kinds.includes(model.kind)) {
    throw new ModelError(
      `${name} is a model of kind "${model.kind}", and this needs "${kinds.join('" or "')}".`,
    );
  }
  return { id: sha256.slice(0, idLength), model };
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
