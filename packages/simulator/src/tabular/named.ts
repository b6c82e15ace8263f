import { Random, sigmoid } from "@lp/core";
import { either, goTo, oneHot, type Rules } from "./process.ts";

const contexts = Random.fromSeed(1, "feedback contexts");

const feedback: Rules = {
  description: "A contextual bandit: which feedback suits a learner's ability, anxiety and pace",
  horizon: 1,
  actions: ["none", "encourage", "hint", "explain", "challenge"],
  starts: Array.from({ length: 600 }, () => [0, 0, 0].map(() => Math.fround(contexts.normal()))),
  step(state, action) {
    const [ability, anxiety, pace] = state;
    const help = [
      0,
      0.9 * anxiety,
      0.9 - ability ** 2,
      -0.8 * ability - 0.5 * pace,
      0.8 * ability - 0.7 * anxiety - 0.2,
    ];
    return either(sigmoid(0.5 * ability + help[action] - 0.3), goTo(state, 1), goTo(state, 0));
  },
  features: (state) => state,
  habit: ([ability]) => (ability < 0 ? 2 : 0),
  noise: 0,
};

const ladder: Rules = {
  description: "Eight levels: drills pay at once, while lessons pay nothing but lead upward",
  horizon: 16,
  actions: ["drill", "lesson", "stretch"],
  starts: [[0], [0], [1], [2]],
  step([level], action) {
    const pay = 0.15 + 0.02 * level ** 2;
    const up = [Math.min(7, level + 1)];
    if (action === 0) return goTo([level], pay);
    if (action === 1) return either(level < 4 ? 0.8 : 0.35, goTo(up, 0), goTo([level], 0));
    const slip = either(0.3, goTo([Math.max(0, level - 1)], 0), goTo([level], 0));
    return either(level < 4 ? 0.25 : 0.7, goTo(up, 0.6 * pay), slip);
  },
  features: ([level]) => oneHot(level, 8),
  habit: ([level]) => (level < 2 ? 1 : 0),
  noise: 0.3,
};

const prerequisites: Rules = {
  description: "Three skills in a chain: the last is worth most, but needs the others first",
  horizon: 15,
  actions: ["study_1", "study_2", "study_3", "quiz_1", "quiz_2", "quiz_3"],
  starts: [
    [0, 0, 0],
    [1, 0, 0],
    [2, 0, 0],
    [1, 1, 0],
  ],
  step(levels, action) {
    const skill = action % 3;
    if (action >= 3) {
      const worth = [0.3, 0.6, 1.5][skill];
      const chance = [0.05, 0.5, 0.9][levels[skill]];
      return either(chance, goTo(levels, worth), goTo(levels, 0));
    }
    const chance = skill === 0 ? 0.8 : [0.05, 0.3, 0.8][levels[skill - 1]];
    const raised = levels.with(skill, Math.min(2, levels[skill] + 1));
    return either(chance, goTo(raised, 0), goTo(levels, 0));
  },
  features: (levels) => levels,
  habit: ([first, second]) => (first < 2 ? 0 : second < 1 ? 1 : 4),
  noise: 0.1,
};

const spacing: Rules = {
  description: "One memory: a review after a gap strengthens it, and new work builds on it",
  horizon: 20,
  actions: ["move_on", "review"],
  starts: [
    [0, 0],
    [0, 2],
    [1, 1],
    [1, 4],
  ],
  step([strength, gap], action) {
    const recall = Math.exp(-(gap + 1) / (1.5 * 2.2 ** strength));
    if (action === 0) {
      const next = [strength, Math.min(8, gap + 1)];
      return either(recall, goTo(next, 1), goTo(next, 0.15));
    }
    const strengthens = [0.15, 0.7, 0.9][Math.min(2, gap)];
    return either(strengthens, goTo([Math.min(4, strength + 1), 0], 0), goTo([strength, 0], 0));
  },
  features: (state) => state,
  habit: ([, gap]) => Number(gap >= 6),
  noise: 0.1,
};

const misconception: Rules = {
  description: "One of three misconceptions holds a learner back until it is found and mended",
  horizon: 10,
  actions: ["practise", "diagnose", "remedy_a", "remedy_b", "remedy_c"],
  // 0: undiagnosed; 1-3: that misconception is known; 4: mended; 5: fluent; 6: confused.
  starts: [[0], [0], [0], [0], [4], [6]],
  step([stage], action) {
    const stay = goTo([stage], 0);
    if (action === 0) {
      const pay = [0.35, 0.35, 0.35, 0.35, 0.7, 1, 0.1][stage];
      const next = stage === 4 ? 5 : stage === 6 ? 0 : stage;
      return either(0.5, goTo([next], pay), goTo([stage], pay));
    }
    if (action === 1) {
      const found = either(1 / 3, goTo([1], 0), either(0.5, goTo([2], 0), goTo([3], 0)));
      return stage === 0 ? either(0.85, found, stay) : stay;
    }
    if (stage === action - 1) return either(0.85, goTo([4], 0.1), stay);
    if (stage === 0) return either(0.15, goTo([4], 0.1), either(0.5, goTo([6], 0), stay));
    return stage < 4 ? either(0.4, goTo([6], 0), stay) : stay;
  },
  features: ([stage]) => oneHot(stage, 7),
  habit: ([stage]) => (stage >= 1 && stage <= 3 ? 2 : 0),
  noise: 0.4,
};

const challenge: Rules = {
  description: "Twelve difficulties: hard items pay more and teach, but failure makes people quit",
  horizon: 12,
  actions: Array.from({ length: 12 }, (_, level) => `difficulty_${level + 1}`),
  starts: Array.from({ length: 17 }, (_, grade) => [grade + 2, 0]),
  step([grade, frustration], action) {
    const difficulty = (action - 5.5) / 2;
    const chance = sigmoid(1.5 * (grade / 6 - 2 - difficulty) + 1);
    const taught = [Math.min(30, grade + 1), Math.max(0, frustration - 1)];
    const pay = 0.3 + 0.1 * action;
    const right = either(Math.min(1, 3 * (1 - chance)), goTo(taught, pay), goTo([grade, 0], pay));
    const upset = goTo([grade, Math.min(2, frustration + 1)], 0);
    return either(chance, right, either([0.05, 0.3, 0.6][frustration], goTo(undefined, 0), upset));
  },
  features: ([grade, frustration]) => [grade / 6 - 2, frustration],
  habit: ([grade]) => Math.min(11, Math.round(grade / 6) + 3),
  noise: 0.05,
};

const stamina: Rules = {
  description: "A short sitting: demanding tasks pay well, but drain the energy that they need",
  horizon: 5,
  actions: ["rest", "flashcards", "exercise", "essay"],
  starts: [[1], [2], [3], [4]],
  step([energy], action) {
    if (action === 0) return goTo([Math.min(4, energy + 2)], 0);
    const pay = [0.25, 0.15 + 0.12 * energy, 0.06 * energy ** 2][action - 1];
    const drained = goTo([Math.max(0, energy - Math.max(1, action - 1))], pay);
    return either([0.2, 0.7, 0.9][action - 1], drained, goTo([energy], pay));
  },
  features: ([energy]) => oneHot(energy, 5),
  habit: () => 2,
  noise: 0.3,
};

export const namedRules = {
  feedback,
  stamina,
  misconception,
  challenge,
  prerequisites,
  ladder,
  spacing,
};
