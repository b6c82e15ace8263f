import { abilityOf, retention } from "./ability.ts";
import { firstScaffold, kindOfAction, levelCount, levelsOfShift, moves } from "./actions.ts";
import { Alternatives } from "./choice.ts";
import type { EventEncoding } from "./encoding.ts";
import type { Item } from "./inventory.ts";
import { currentLevel, moveTo } from "./masks.ts";
import { type LearnerMemory, lastSeen, type SkillRecord, wasMissed } from "./memory.ts";
import { type Bay, popularityOf, type Shelf } from "./shelf.ts";

/** Each trait has this many bins for each move and each scaffold. */
const bins = 13;

/** Moves from one skill to another have a weight each; beyond this many pairs, they share. */
const transitionLimit = 16_381;

function groupOf(action: number): number {
  return bins * (action < firstScaffold ? Math.floor(action / 3) : action - 6);
}

/** 0, 1, 2–3, 4–7, … */
function doublingBin(count: number): number {
  return Math.min(32 - Math.clz32(count), bins - 2);
}

/** −6 to 6, with anything further out at the ends. */
function centredBin(value: number): number {
  return 6 + Math.max(-6, Math.min(6, Math.round(value)));
}

function abilityOn(encoding: EventEncoding, memory: LearnerMemory, record?: SkillRecord): number {
  if (!record) return memory.aptitude.mean;
  return abilityOf(memory.aptitude, record, retention(encoding.ability, record, memory.clock));
}

/** The skills in which `action` can be carried out, with the traits that a platform may go by. */
export function skillAlternatives(
  encoding: EventEncoding,
  memory: LearnerMemory,
  shelf: Shelf,
  action: number,
): Alternatives<Bay> {
  const alternatives = new Alternatives<Bay>();
  const group = groupOf(action);
  const scaffold = action >= firstScaffold;
  const wanted = scaffold
    ? 1 << (levelCount + action - firstScaffold)
    : levelsOfShift(action % 3, currentLevel(memory));
  const here = (memory.lastItem && shelf.bays.get(memory.lastItem.topic)?.place) ?? -1;
  const origin = ((memory.lastItem?.topic.index ?? -1) + 1) * encoding.skills.length;
  const bays =
    action < 3
      ? memory.current.flatMap(({ skill }) => shelf.bays.get(skill) ?? [])
      : shelf.bays.values();
  let unmet = 0;
  for (const bay of bays) {
    const move = moveTo(memory, bay.skill);
    const rank = move === moves.new ? doublingBin(unmet++) : bins - 1;
    if (!scaffold && move !== Math.floor(action / 3)) continue;
    let popularity = 0;
    for (let slot = 0; slot < bay.popularity.length; slot++) {
      if (wanted & (1 << slot)) popularity += bay.popularity[slot];
    }
    if (popularity === 0) continue;
    const record = memory.skills.get(bay.skill.index);
    const margin =
      abilityOn(encoding, memory, record) - encoding.difficulty.mean - bay.skill.difficulty;
    alternatives.add(bay, popularity, [
      group + (record ? doublingBin(memory.events - 1 - record.position) : bins - 1),
      group + rank,
      group + centredBin(Math.sign(bay.place - here) * doublingBin(Math.abs(bay.place - here))),
      group + doublingBin(record?.practice ?? 0),
      group + centredBin(2 * margin),
      (origin + bay.skill.index) % transitionLimit,
      2 * bay.skill.index + Number(move === moves.new),
    ]);
  }
  return alternatives;
}

/** The items of one skill that carry out `action`, with their traits. */
export function itemAlternatives(
  encoding: EventEncoding,
  memory: LearnerMemory,
  bay: Bay,
  action: number,
): Alternatives<Item> {
  const alternatives = new Alternatives<Item>();
  const group = groupOf(action);
  const from = currentLevel(memory);
  const wanted = action < firstScaffold ? levelsOfShift(action % 3, from) : -1;
  const ability = abilityOn(encoding, memory, memory.skills.get(bay.skill.index));
  let unseen = 0;
  for (const item of bay.items) {
    if (!(item.kinds & (1 << kindOfAction(action)))) continue;
    const seen = memory.items.get(item.index);
    const rank = seen === undefined ? doublingBin(unseen++) : bins - 1;
    if (!(wanted & (1 << item.level))) continue;
    const since = seen === undefined ? 0 : memory.events - 1 - lastSeen(seen);
    const exposure =
      seen === undefined ? bins - 1 : 2 * Math.min(doublingBin(since), 5) + wasMissed(seen);
    alternatives.add(item, popularityOf(item), [
      group + exposure,
      group + rank,
      group + centredBin(item.level - from),
      group + centredBin(2 * (item.difficulty - ability)),
      item.index,
    ]);
  }
  return alternatives;
}
