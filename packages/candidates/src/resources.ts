import { type CatalogItem, checkNumber, LogError, mean } from "@lp/core";

/** A catalog item, with what earlier learners made of it where that is known. */
export interface Resource extends CatalogItem {
  /** The mean rating, on the platform's own scale. */
  rating?: number;
  /** From 0 to 1. */
  completionRate?: number;
}

type Range = readonly [low: number, high: number];

export interface ScaleOptions {
  /** The difficulties that become 0 and 1. @defaultValue 0 and 1 if all lie there, else the extremes */
  difficultyRange?: Range;
  /** The ratings that become 0 and 1. @defaultValue 0, and the highest rating or 1 */
  ratingRange?: Range;
}

/** One number for each item. */
export interface ItemScales {
  /** ρ, from 0 to 1. An item without one gets the mean, as with `rating`. */
  difficulty: Float32Array;
  /** ḡ, from 0 to 1. */
  rating: Float32Array;
  /** The lower of the item's own rating and completion rate; 1 where it has neither. */
  quality: Float32Array;
}

/** Checks the items, and gives the place of each id. */
export function numberItems(items: readonly Resource[]): Map<string, number> {
  const numbers = new Map<string, number>();
  items.forEach((item, index) => {
    const refuse = (column: string, problem: string, remedy: string): never => {
      throw new LogError({ row: index + 1, column }, problem, remedy);
    };
    if (numbers.has(item.id)) {
      const problem = `the catalog lists ${JSON.stringify(item.id)} twice`;
      refuse("id", problem, "List each item once, with all its skills");
    }
    if (!Array.isArray(item.skills)) {
      refuse("skills", `expected a list, got ${JSON.stringify(item.skills)}`, "Use [] for none");
    }
    for (const column of ["difficulty", "rating", "completionRate"] as const) {
      const value = item[column];
      const share = column === "completionRate";
      if (value === undefined) continue;
      if (Number.isFinite(value) && (!share || (value >= 0 && value <= 1))) continue;
      const problem = `expected a number${share ? " from 0 to 1" : ""}, got ${value}`;
      refuse(column, problem, "Leave it out where it is unknown");
    }
    numbers.set(item.id, index);
  });
  return numbers;
}

export function scaleItems(items: readonly Resource[], options: ScaleOptions): ItemScales {
  for (const name of ["difficultyRange", "ratingRange"] as const) {
    const range = options[name];
    if (range) checkNumber(`${name}[1]`, range[1], { above: checkNumber(`${name}[0]`, range[0]) });
  }
  const [easiest, hardest] = extremes(items, "difficulty");
  const [, bestRating] = extremes(items, "rating");
  const {
    difficultyRange = easiest >= 0 && hardest <= 1 ? [0, 1] : [easiest, hardest],
    ratingRange = [0, Math.max(1, bestRating)],
  } = options;
  const rating = scaled(items, "rating", ratingRange);
  return {
    difficulty: scaled(items, "difficulty", difficultyRange),
    rating,
    quality: rating.map((own, at) =>
      Math.min(items[at].rating === undefined ? 1 : own, items[at].completionRate ?? 1),
    ),
  };
}

function extremes(items: readonly Resource[], field: "difficulty" | "rating"): Range {
  return [
    items.reduce((low, item) => Math.min(low, item[field] ?? low), Infinity),
    items.reduce((high, item) => Math.max(high, item[field] ?? high), -Infinity),
  ];
}

function scaled(
  items: readonly Resource[],
  field: "difficulty" | "rating",
  [low, high]: Range,
): Float32Array {
  const values = new Float32Array(items.length).map((_, at) =>
    Math.min(1, Math.max(0, ((items[at][field] ?? NaN) - low) / (high - low))),
  );
  const known = values.filter((value) => !Number.isNaN(value));
  const usual = known.length > 0 ? mean(known) : 0.5;
  return values.map((value) => (Number.isNaN(value) ? usual : value));
}
