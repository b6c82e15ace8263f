import { checkNumber, Random, sigmoid } from "@lp/core";
import { type Curriculum, type Item, itemFinder, type Skill } from "./curriculum.ts";
import { createPlatform, drawOther, explore, type Platform, type Sequencer } from "./platform.ts";

/** Options of {@link englishCourse}. */
export interface EnglishOptions {
  /** The share of the logger's choices that are uniformly random. @defaultValue 0.2 */
  exploration?: number;
}

/** Each strand, and the one that every second unit of it draws on. */
const strands: [name: string, drawsOn?: number][] = [
  ["vocabulary"],
  ["grammar", 0],
  ["reading", 0],
  ["listening", 0],
  ["writing", 1],
  ["speaking", 3],
];
const stages = 16;
const projects = 36;
/** Each type of resource, and its typical length in seconds. */
const types: [name: string, seconds: number][] = [
  ["video", 240],
  ["text", 200],
  ["exercise", 160],
  ["quiz", 120],
];

const actions = ["stay", "advance", "go_back", "switch_strand", "browse"];

/** The logger's weights for each action: a staircase on the last test score, within a strand. */
const habits = {
  low: [35, 3, 42, 15, 5],
  middling: [50, 15, 5, 25, 5],
  high: [15, 50, 2, 28, 5],
};

const unitAt = (stage: number, strand: number): number => stage * strands.length + strand;

/** A college English course with 96 units in six strands, and 420 resources. */
export function englishCourse({ exploration = 0.2 }: EnglishOptions = {}): Platform {
  checkNumber("exploration", exploration, { min: 0, max: 1 });
  const curriculum = english();
  return createPlatform(curriculum, sequencer(curriculum, exploration), {
    learners: 816,
    sessions: 6,
  });
}

function english(): Curriculum {
  const random = Random.fromSeed(1, "english");
  const skills: Skill[] = Array.from({ length: stages }, (_, stage) =>
    strands.map(([name, drawsOn], strand) => ({
      id: `${name}_${String(stage + 1).padStart(2, "0")}`,
      course: "english",
      prerequisites: [
        ...(stage > 0 ? [unitAt(stage - 1, strand)] : []),
        ...(drawsOn !== undefined && (stage + strand) % 2 === 0 ? [unitAt(stage, drawsOn)] : []),
      ],
    })),
  ).flat();

  function resource(units: number[], level: number, [type, seconds]: [string, number]): Item {
    const difficulty = random.normal(1.1 * (level - 2.3), 0.3);
    const names = units.map((unit) => skills[unit].id);
    return {
      listing: {
        id: `${names.join("+")}-${type}`,
        skills: names,
        difficulty: Number(sigmoid(random.normal(difficulty, 0.3)).toFixed(2)),
        type,
        title: `${names.join(" and ").replaceAll("_", " ")}: ${type}`,
      },
      skills: units,
      level,
      difficulty,
      discrimination: Math.exp(random.normal(0.1, 0.15)),
      quality: Math.exp(random.normal(0, 0.3)),
      seconds: seconds * Math.exp(random.normal(0, 0.2)),
    };
  }

  const items = [
    ...skills.flatMap((_, unit) =>
      random.shuffle([...types]).map((type, level) => resource([unit], level, type)),
    ),
    ...random
      .shuffle([...skills.keys()].filter((unit) => unit % strands.length < strands.length - 1))
      .slice(0, projects)
      .map((unit) => resource([unit + 1, unit], 2, ["project", 360])),
  ];
  return {
    skills,
    items,
    kind: "resource",
    peakGain: 1,
    leaving: -4.74,
    choicesMatter: true,
    drawAbilities(learner) {
      // A learner knows each strand up to some stage, and less and less beyond it.
      const overall = learner.normal(4, 2.5);
      const reached = strands.map(() => learner.normal(overall, 1.2));
      return Float64Array.from(skills, (_, unit) => {
        const lead = reached[unit % strands.length] - Math.floor(unit / strands.length);
        return learner.normal(2.5 * Math.tanh(lead / 3.5), 0.4);
      });
    },
    indexOf: itemFinder(items),
  };
}

function sequencer({ skills, items }: Curriculum, exploration: number): Sequencer {
  const [low, middling, high] = Object.values(habits).map((weights) =>
    explore(weights, exploration),
  );
  const shelves = skills.map((_, unit) =>
    [...items.keys()].filter((index) => items[index].skills[0] === unit),
  );
  return {
    actions,
    probabilities({ outcome = 0.5 }) {
      return outcome < 0.3 ? low : outcome < 0.7 ? middling : high;
    },
    resolve({ item }, action, random) {
      const last = item < 0 ? random.integer(unitAt(5, 0)) : items[item].skills[0];
      const climb = actions[action] === "browse" ? random.integer(7) - 3 : [0, 1, -1, 0][action];
      const stage = Math.max(0, Math.min(stages - 1, Math.floor(last / strands.length) + climb));
      const turn = action >= 3 ? 1 + random.integer(strands.length - 1) : 0;
      const shelf = shelves[unitAt(stage, (last + turn) % strands.length)];
      return { index: drawOther(shelf, item, random), format: "attempt" };
    },
  };
}
