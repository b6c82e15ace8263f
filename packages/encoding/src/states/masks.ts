import {
  firstScaffold,
  kindOfAction,
  kinds,
  levelCount,
  levelsOfShift,
  middleLevel,
  moves,
} from "./actions.ts";
import type { EventEncoding } from "./encoding.ts";
import type { Skill } from "./inventory.ts";
import { addToStock, type LearnerMemory } from "./memory.ts";
import type { Observation } from "./observation.ts";
import type { Shelf } from "./shelf.ts";

/** The level that "easier" and "harder" are measured from. */
export function currentLevel(memory: LearnerMemory): number {
  return memory.lastItem?.level ?? middleLevel;
}

/** Whether `skill` is one of the last item's, was met before that, or is new to the learner. */
export function moveTo(memory: LearnerMemory, skill: Skill): number {
  if (memory.lastItem?.skills.includes(skill)) return moves.same;
  return memory.skills.has(skill.index) ? moves.review : moves.new;
}

/** Which of the twelve actions led to `event`. */
export function deriveAction(memory: LearnerMemory, { item, type }: Observation): number {
  if (type.kind >= kinds.hinted && type.kind <= kinds.instruction) {
    return firstScaffold + type.kind - kinds.hinted;
  }
  return 3 * moveTo(memory, item.topic) + 1 + Math.sign(item.level - currentLevel(memory));
}

/** Writes 1 into `mask`, from `start`, for each logged action that has an item on `shelf`. */
export function writeMask(
  { logged, actionSource }: EventEncoding,
  memory: LearnerMemory,
  shelf: Shelf,
  mask: Uint8Array,
  start: number,
): void {
  if (actionSource === "own") {
    for (let action = 0; action < logged.length; action++) {
      mask[start + action] = Number(logged[action]);
    }
    return;
  }
  const { stock, current } = memory;
  if (stock.shelf !== shelf) {
    stock.shelf = shelf;
    stock.met.fill(0);
    for (const record of memory.skills.values()) addToStock(memory, record);
  }
  let same = 0;
  let review = 0;
  let unmet = 0;
  for (let level = 0; level < levelCount; level++) {
    let own = 0;
    for (let index = 0; index < current.length; index++)
      own += (current[index].levels >> level) & 1;
    if (own > 0) same |= 1 << level;
    if (stock.met[level] > own) review |= 1 << level;
    if (shelf.skillsAtLevel[level] > stock.met[level]) unmet |= 1 << level;
  }
  const from = currentLevel(memory);
  for (let shift = 0; shift < 3; shift++) {
    const wanted = levelsOfShift(shift, from);
    const scaffold = firstScaffold + shift;
    mask[start + shift] = same & wanted && logged[shift] ? 1 : 0;
    mask[start + 3 + shift] = review & wanted && logged[3 + shift] ? 1 : 0;
    mask[start + 6 + shift] = unmet & wanted && logged[6 + shift] ? 1 : 0;
    mask[start + scaffold] =
      shelf.kinds & (1 << kindOfAction(scaffold)) && logged[scaffold] ? 1 : 0;
  }
}
