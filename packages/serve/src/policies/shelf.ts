import { listAt, type Screening } from "@lp/candidates";
import type { Course } from "./course.ts";
import type { Progress } from "./progress.ts";

/** In levels of difficulty: what it costs to have seen an item once, and to have just seen it. */
const exposureCost = 0.4;
const repeatCost = 2.5;
const rounding = 1e-9;

/** The items that share the lowest cost so far, in the order in which they were offered. */
class Cheapest {
  cost = Infinity;
  items: number[] = [];

  offer(item: number, cost: number): void {
    if (cost > this.cost + rounding) return;
    if (cost < this.cost - rounding) {
      this.cost = cost;
      this.items = [];
    }
    this.items.push(item);
  }
}

/** One skill's open items for one learner. They are read once, however many moves draw on them. */
export class Shelf {
  /** For each form and then each level, the items that the learner has seen least. */
  private readonly freshest = new Map<string, Cheapest[]>();

  constructor(
    { curriculum, levels, forms }: Course,
    screening: Screening,
    progress: Progress,
    skill: number,
  ) {
    const items = listAt(curriculum.skillItems, skill);
    let form: string | undefined;
    let byLevel: Cheapest[] = [];
    for (let place = 0; place < items.length; place++) {
      const item = items[place];
      if (!screening.isOpen(item)) continue;
      if (forms[item] !== form) {
        form = forms[item];
        byLevel = this.freshest.get(form) ?? [];
        this.freshest.set(form, byLevel);
      }
      const repeat = item === progress.item ? repeatCost : 0;
      byLevel[levels[item]] ??= new Cheapest();
      byLevel[levels[item]].offer(item, exposureCost * screening.exposures(item) + repeat);
    }
  }

  /**
   * The items of least cost, in the catalog's order: their distance from the `wanted` level, and
   * what it costs to have seen them. With none in `form` they are attempts or, with none, any.
   */
  cheapest(form: string, wanted: number): number[] {
    const own = this.freshest.get(form) ?? this.freshest.get("attempt");
    const groups: number[][] = [];
    const best = new Cheapest();
    for (const byLevel of own ? [own] : this.freshest.values()) {
      byLevel.forEach(({ cost, items }, level) => {
        best.offer(groups.push(items) - 1, cost + Math.abs(level - wanted));
      });
    }
    if (best.items.length === 1) return groups[best.items[0]];
    return ([] as number[])
      .concat(...best.items.map((group) => groups[group]))
      .sort((a, b) => a - b);
  }
}
