import {
  type CatalogItem,
  type DecisionColumns,
  type EventColumns,
  Random,
  sigmoid,
  type TextColumn,
} from "@lp/core";
import type { Shape } from "./shapes.ts";

const sessionLength = 10;
const [minute, day] = [60_000, 86_400_000];

const names = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** Whose each row is, and its place in their history. */
function layoutOf({ learners, rows, longest }: Shape): {
  length: number;
  learner: TextColumn;
  session: Int32Array;
  step: Float64Array;
} {
  const first = longest ?? rows;
  const length = first + (learners - 1) * rows;
  const [codes, session, step] = [
    new Int32Array(length),
    new Int32Array(length),
    new Float64Array(length),
  ];
  for (let learner = 0, row = 0; learner < learners; learner++) {
    const span = learner === 0 && longest ? longest : sessionLength;
    for (let place = 0; place < (learner === 0 ? first : rows); place++, row++) {
      codes[row] = learner;
      session[row] = Math.floor(place / span);
      step[row] = place % span;
    }
  }
  return { length, learner: { codes, values: names("learner-", learners) }, session, step };
}

export function catalogOf({ items, skills }: Shape): CatalogItem[] {
  return names("item-", items).map((id, item) => ({ id, skills: [`skill-${item % skills}`] }));
}

/** Learners who mostly stay on one skill, and improve a little with each answer. */
export function eventsOf(shape: Shape): EventColumns {
  const { length, learner, session, step } = layoutOf(shape);
  const random = Random.fromSeed(1, "events");
  const difficulty = Array.from({ length: shape.items }, () => random.normal());
  const [item, skill] = [new Int32Array(length), new Int32Array(length)];
  const [outcome, time] = [new Float32Array(length), new Float64Array(length)];
  let ability = 0;
  for (let row = 0; row < length; row++) {
    const isNew = row === 0 || learner.codes[row] !== learner.codes[row - 1];
    ability = isNew ? random.normal() : Math.min(2, ability + 0.01);
    skill[row] = isNew || random.uniform() < 0.3 ? random.integer(shape.skills) : skill[row - 1];
    item[row] = skill[row] + shape.skills * random.integer(Math.floor(shape.items / shape.skills));
    outcome[row] = Number(random.uniform() < sigmoid(ability - difficulty[item[row]]));
    time[row] = Date.UTC(2026, 0, 1) + session[row] * day + step[row] * minute;
  }
  return {
    length,
    learner,
    item: { codes: item, values: names("item-", shape.items) },
    skills: { codes: skill, values: names("skill-", shape.skills) },
    outcome,
    time,
  };
}

/** A uniform logger, and a target that leans toward the action that the first feature makes best. */
export function decisionsOf(shape: Shape): DecisionColumns & { targetProbs: Float64Array } {
  const { length, learner, session, step } = layoutOf(shape);
  const { actions, features } = shape;
  const random = Random.fromSeed(1, "decisions");
  const rounded = (value: number): number => Math.round(1000 * value) / 1000;
  const state = new Float64Array(length * features).map(() => rounded(random.uniform()));
  const action = new Int32Array(length).map(() => random.integer(actions));
  const reward = new Float64Array(length);
  const [lean, evenly] = [0.5 / actions, 1 / actions];
  const targetProbs = new Float64Array(length * actions).fill(evenly * (1 - lean));
  for (let row = 0; row < length; row++) {
    const best = Math.min(actions - 1, Math.floor(state[row * features] * actions));
    reward[row] = rounded(random.normal(Number(action[row] === best)));
    targetProbs[row * actions + best] += lean;
  }
  return {
    length,
    learner,
    episode: { codes: session, values: names("", Math.ceil(shape.rows / sessionLength)) },
    step,
    action: { codes: action, values: names("", actions) },
    reward,
    propensity: new Float64Array(length).fill(evenly),
    stateSize: features,
    state,
    targetProbs,
  };
}
