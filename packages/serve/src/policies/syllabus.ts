import {
  type CatalogItem,
  ModelError,
  OptionError,
  type Prerequisite,
  skillSeparator,
} from "@lp/core";
import type { EventEncoding } from "@lp/encoding";
import type { OfflineModel } from "@lp/pipeline";
import { startBackend } from "./load.ts";
import { moveNames } from "./moves.ts";
import type { Model } from "./policy.ts";

/** What a service has to offer, and in what order it may. */
export interface Syllabus {
  catalog: readonly CatalogItem[];
  prerequisites: readonly Prerequisite[];
  /** Whether the items are a model's, as no catalog was ever given. */
  fromModel: boolean;
}

/** The syllabus for a start: with no catalog it is the `last` one, or failing that the model's. */
export async function chooseSyllabus(
  { catalog, prerequisites, model }: Partial<Omit<Syllabus, "fromModel">> & { model?: Model },
  last: Syllabus | undefined,
): Promise<Syllabus> {
  if (catalog) return { catalog, prerequisites: prerequisites ?? [], fromModel: false };
  const found = model && (!last || last.fromModel) ? await syllabusOf(model) : last;
  if (!found) {
    throw new OptionError(
      "A new store has no items to offer. Give a catalog, or a trained model to take them from.",
    );
  }
  const inherited = found.prerequisites.length > 0 ? found : last;
  return { ...found, prerequisites: prerequisites ?? inherited?.prerequisites ?? [] };
}

/** The items and prerequisites that a model was trained on, with the difficulties that it fitted. */
export async function syllabusOf(model: Model): Promise<Syllabus> {
  if (model.kind === "offline") {
    const shown = servableEncoding(model).items.filter(({ kinds }) => kinds.length > 0);
    return { catalog: shown.map(catalogItemOf), prerequisites: [], fromModel: true };
  }
  await startBackend();
  const tutor = await (await import("@lp/pipeline")).PathTutor.load(model);
  const { items } = tutor.curriculum;
  tutor.dispose();
  const offered = model.agent.offered && new Set(model.agent.offered);
  return {
    catalog: items
      .filter(({ id }) => offered?.has(id) ?? true)
      .map(({ id, skills, difficulty, type, title }) => ({ id, skills, difficulty, type, title })),
    prerequisites: model.agent.prerequisites,
    fromModel: true,
  };
}

function catalogItemOf({
  id,
  skills,
  difficulty,
  type,
  kinds,
}: EventEncoding["items"][number]): CatalogItem {
  return {
    id,
    // The encoding makes an item with no skill a skill of its own, under a name that no log can hold.
    skills: skills.filter((skill) => !skill.startsWith(skillSeparator)),
    difficulty,
    type: type ?? (kinds.includes("attempt") ? undefined : kinds[0]),
  };
}

/** The encoding of a model that can be turned into items. Any other is refused. */
export function servableEncoding({ encoding, actions }: OfflineModel): EventEncoding {
  if (encoding.kind !== "events") {
    throw new ModelError(
      "This model was trained on a decision log, so only its platform can compute its states. Use lp predict, or train on an event log.",
    );
  }
  const { encoder } = encoding.model;
  const unknown = actions.find((action) => !moveNames.includes(action));
  if (encoder.actionSource === "own" && unknown !== undefined) {
    throw new ModelError(
      `This model chooses among a platform's own actions, such as ${JSON.stringify(unknown)}, and only that platform can turn them into items. Train on the log without its action column.`,
    );
  }
  return encoder;
}
