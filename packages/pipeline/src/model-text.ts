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

/** What a model's text holds. Every format keeps `formatVersion` where it is. */
interface Envelope {
  formatVersion: number;
  sha256: string;
  model: SavedModel;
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
  const { model, sha256 } = openEnvelope(text, name);
  if (!kinds.includes(model.kind)) {
    throw new ModelError(
      `${name} is a model of kind "${model.kind}", and this needs "${kinds.join('" or "')}". lp train makes "offline" models, and lp paths train makes "paths" models.`,
    );
  }
  return { id: sha256.slice(0, idLength), model: unpack(model) as Model };
}

function openEnvelope(text: string, name: string): Envelope {
  const damaged = new ModelError(`${name} is damaged. Restore it from a copy, or train again.`);
  let saved: Envelope;
  try {
    saved = { ...JSON.parse(text) };
  } catch {
    throw damaged;
  }
  if (saved.formatVersion > formatVersion) {
    throw new ModelError(
      `${name} has format ${saved.formatVersion}, and this release reads up to ${formatVersion}. Upgrade lp.`,
    );
  }
  const isWhole = saved.model && digest(JSON.stringify(saved.model)) === saved.sha256;
  if (saved.formatVersion !== formatVersion || !isWhole) throw damaged;
  return saved;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Spells out what JSON would lose, and refuses what could not be read back. */
function pack(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (!(ArrayBuffer.isView(value) || value instanceof Map || value instanceof Set)) return value;
  const type = value.constructor.name;
  if (!ArrayBuffer.isView(value) || !(type in arrayTypes)) {
    throw new ModelError(
      `The model's "${key}" is a ${type}, which cannot be saved. Use plain data or one of ${Object.keys(arrayTypes).join(", ")}.`,
    );
  }
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return { $array: type, base64: bytes.toString("base64") };
}

/** Undoes {@link pack}, in place. */
function unpack(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  if (typeof fields.$number === "string") return Number(fields.$number);
  if (typeof fields.$array === "string" && typeof fields.base64 === "string") {
    const { buffer } = new Uint8Array(Buffer.from(fields.base64, "base64"));
    return new arrayTypes[fields.$array as keyof typeof arrayTypes](buffer);
  }
  for (const key of Object.keys(fields)) fields[key] = unpack(fields[key]);
  return fields;
}
