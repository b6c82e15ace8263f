import { checkNumber, Random } from "@lp/core";
import { type Curriculum, type Item, itemFinder, type Skill } from "./curriculum.ts";
import { type Format, formats } from "./mind.ts";
import { createPlatform, drawOther, explore, type Platform, type Sequencer } from "./platform.ts";

/** Options of {@link tutoringPlatform}. */
export interface TutoringOptions {
  /** The share of the logger's choices that are uniformly random. @defaultValue 0.2 */
  exploration?: number;
  /**
   * With `false`, all items are alike and nobody learns: no choice changes how a learner answers
   * or when they leave. @defaultValue true
   */
  choicesMatter?: boolean;
}

const topics = ["number", "fractions", "ratio", "equations", "geometry", "statistics"];
const skillsPerTopic = 5;
const levels = 7;
const itemsPerLevel = 3;
const firstLevel = 1;

const actions = [
  ...["same", "review", "new"].flatMap((move) =>
    ["easier", "same", "harder"].map((shift) => `${move}_${shift}`),
  ),
  ...formats.slice(1),
];

/**
 * The logger's weights for each action. It reacts sensibly to the last few answers, but it ignores
 * prerequisites and forgetting, and offers help whether or not the learner is a novice.
 */
const habits = {
  unanswered: [10, 50, 10, 1, 2, 1, 1, 2, 1, 14, 5, 3],
  wrong: [30, 25, 3, 2, 2, 1, 2, 1, 1, 18, 10, 5],
  struggling: [35, 8, 1, 5, 2, 1, 4, 1, 1, 18, 14, 10],
  right: [5, 45, 25, 2, 3, 2, 3, 4, 1, 6, 2, 2],
  fluent: [2, 25, 25, 3, 5, 3, 16, 12, 4, 3, 1, 1],
};

/** A mathematics tutor with 30 skills, 630 items and 12 actions. */
export function tutoringPlatform(options: TutoringOptions = {}): Platform {
  const { exploration = 0.2, choicesMatter = true } = options;
  checkNumber("exploration", exploration, { min: 0, max: 1 });
  const curriculum = mathematics(choicesMatter);
  return createPlatform(curriculum, sequencer(curriculum, exploration), {
    learners: 2000,
    sessions: 8,
  });
}

function mathematics(choicesMatter: boolean): Curriculum {
  const random = Random.fromSeed(1, "mathematics");
  const skills: Skill[] = topics.flatMap((topic, topicIndex) =>
    Array.from({ length: skillsPerTopic }, (_, position) => {
      const first = topicIndex * skillsPerTopic;
      const earlier = position > 0 ? [first + random.integer(position)] : [];
      const borrows = topicIndex > 0 && (position === 0 || random.uniform() < 0.3);
      const prerequisites = borrows ? [...earlier, random.integer(first)] : earlier;
      return { id: `${topic}_${position + 1}`, course: "mathematics", prerequisites };
    }),
  );
  const items: Item[] = skills.flatMap(({ id }, skill) =>
    Array.from({ length: levels * itemsPerLevel }, (_, position) => {
      const level = Math.floor(position / itemsPerLevel);
      const listing = { id: `${id}-${position + 1}`, skills: [id], type: "exercise" };
      const drawn = {
        listing: { ...listing, difficulty: level + 1 },
        difficulty: random.normal(0.7 * (level - 3) - 0.3, 0.15),
        discrimination: Math.exp(random.normal(0.1, 0.15)),
        quality: Math.exp(random.normal(0, 0.15)),
        seconds: 30 * Math.exp(random.normal(0.08 * level, 0.2)),
      };
      const alike = { listing, difficulty: 0, discrimination: 1, quality: 1, seconds: 40 };
      return { skills: [skill], level, ...(choicesMatter ? drawn : alike) };
    }),
  );
  return {
    skills,
    items,
    kind: "exercise",
    peakGain: 0.4,
    leaving: -5.04,
    choicesMatter,
    drawAbilities(learner) {
      const general = learner.normal(-0.7, 0.7);
      return Float64Array.from(skills, () => learner.normal(general, 0.5));
    },
    indexOf: itemFinder(items),
  };
}

function sequencer({ skills, items }: Curriculum, exploration: number): Sequencer {
  const [unanswered, wrong, struggling, right, fluent] = Object.values(habits).map((weights) =>
    explore(weights, exploration),
  );
  const shelves: number[][] = Array.from({ length: skills.length * levels }, () => []);
  items.forEach((item, index) => {
    shelves[item.skills[0] * levels + item.level].push(index);
  });
  return {
    actions,
    probabilities({ outcome, streak }) {
      if (outcome === undefined) return unanswered;
      if (streak < 0) return streak === -1 ? wrong : struggling;
      return streak < 3 ? right : fluent;
    },
    resolve({ item, seen }, action, random) {
      const isScaffold = action >= 9;
      const move = isScaffold ? 0 : Math.floor(action / 3);
      const shift = isScaffold ? 0 : (action % 3) - 1;
      let skill = item < 0 ? 0 : items[item].skills[0];
      if (move > 0 && item >= 0) {
        const unseen = move === 2 ? skills.findIndex((_, index) => !seen.includes(index)) : -1;
        skill = unseen >= 0 ? unseen : drawOther(seen, skill, random);
      }
      const wanted = (item < 0 ? firstLevel : items[item].level) + shift;
      const level = Math.max(0, Math.min(levels - 1, wanted));
      const format: Format = formats[isScaffold ? action - 8 : 0];
      return { index: drawOther(shelves[skill * levels + level], item, random), format };
    },
  };
}
