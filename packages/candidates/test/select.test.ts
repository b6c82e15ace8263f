import fc from "fast-check";
import { expect, test } from "vitest";
import {
  buildCurriculum,
  candidateRules,
  coherence,
  describeLearner,
  explainCandidates,
  explainItem,
  learnability,
  recordAnswer,
  Screening,
  selectCandidates,
} from "../src/index.ts";

const links = (...pairs) => pairs.map(([prerequisite, skill]) => ({ prerequisite, skill }));
const plain = (...ids) => ids.map((id) => ({ id, skills: [...id] }));
function offered(curriculum, description, rules) {
  const result = selectCandidates(curriculum, describeLearner(curriculum, description), rules);
  return [result.status, ...result.items.map((item) => curriculum.items[item].id)];
}

test("eqs. 14 and 15 on a worked example, from raw difficulties and ratings", () => {
  const items = [
    { id: "a", skills: ["a"], difficulty: 1, rating: 5 },
    { id: "b", skills: ["b"], difficulty: 5 },
    { id: "c", skills: ["c"], difficulty: 3, rating: 4 },
  ];
  const curriculum = buildCurriculum(items, links("ac", "bc"));
  const mastery = { a: 0.9, b: 0.9, c: 0.3 };
  const learner = describeLearner(curriculum, { mastery, exposures: { c: 1 } });
  expect(learnability(curriculum, learner.mastery, 2)).toBeCloseTo(0.81, 9);
  const { items: chosen, scores } = selectCandidates(curriculum, learner);
  expect(chosen).toEqual([2]);
  expect(scores[0]).toBeCloseTo(0.81 * 0.8 + 0.1 * 0.8 - 0.3 * 0.5, 6);
});

test("each rule of Table 3 excludes its item, and says so", () => {
  const item = (id, skill, more) => ({ id, skills: [skill], difficulty: 0.3, ...more });
  const curriculum = buildCurriculum(
    [
      item("needed", "b"),
      item("mastered", "a"),
      item("off-goal", "z"),
      item("locked", "c"),
      item("difficulty", "b", { difficulty: 1 }),
      item("quality", "b", { completionRate: 0.1 }),
      item("exposure", "b"),
      item("outranked", "b", { difficulty: 0.6 }),
      item("not-allowed", "b"),
    ],
    links("ab", "bc"),
  );
  const ids = curriculum.items.map(({ id }) => id);
  const learner = describeLearner(curriculum, {
    mastery: { a: 0.9 },
    exposures: { exposure: 3 },
    goal: ["c"],
    allowed: ids.slice(0, -1),
  });
  const reasons = explainCandidates(curriculum, learner, { limit: 1 }, ids.keys());
  expect(reasons.map(({ cause }) => cause)).toEqual(ids);
  expect(reasons[0].text).toBe("It teaches b (mastery 20%), which comes before c.");
  expect(reasons[3].text).toBe("It is locked until b (mastery 20%) reaches 60%.");
});

test("a near miss is not rounded up to the threshold", () => {
  const curriculum = buildCurriculum(plain("a", "b"), links("ab"));
  const [{ text }] = explainCandidates(curriculum, { mastery: [0.599, 0] }, {}, [1]);
  expect(text).toBe("It is locked until a (mastery 59%) reaches 60%.");
});

test("a reason says where a skill leads, and which estimates have yet to be shown", () => {
  const curriculum = buildCurriculum(plain("1", "b", "c"), links("1b", "bc"));
  const screening = new Screening(
    curriculum,
    { mastery: [0.59, 0, 0], goal: [2] },
    candidateRules(),
  );
  const text = (item, quoted) => explainItem(screening, item, item === 0, quoted).text;
  expect(text(0, [0.7, 0, 0])).toBe(
    "It teaches skill 1 (mastery 70%), which comes before b, on the way to c.",
  );
  expect(text(0, [0.95, 0, 0])).toMatch(/^It checks skill 1 \(mastery 95%\)/);
  expect(text(1, [0.95, 0, 0])).toMatch(/locked until .* answers bear out skill 1 \(mastery 95%\)/);
});

test("an empty set relaxes, reviews, completes or is blocked, and says which", () => {
  const curriculum = buildCurriculum(plain("a", "b"), links("ab"));
  const mastery = { a: 0.9 };
  expect(offered(curriculum, { exposures: { a: 9 } })).toEqual(["relaxed", "a"]);
  expect(offered(curriculum, { mastery, allowed: ["a"] })).toEqual(["review", "a"]);
  expect(offered(curriculum, { mastery, goal: ["a"] })).toEqual(["complete", "a"]);
  expect(offered(curriculum, { allowed: ["b"] })).toEqual(["blocked"]);
  expect(offered(curriculum, { mastery }, { reviewPlaces: 1 })).toEqual(["learning", "b", "a"]);
  expect(offered(buildCurriculum([{ id: "x", skills: [] }]))).toEqual(["review", "x"]);
  expect(offered(buildCurriculum([]))).toEqual(["blocked"]);
});

test("a prerequisite that nothing teaches stands for its own prerequisites", () => {
  const notices = [];
  const onNotice = (notice) => notices.push(notice);
  const curriculum = buildCurriculum(plain("a", "c"), links("ab", "bc"), { onNotice });
  expect(offered(curriculum)).toEqual(["learning", "a"]);
  expect(offered(curriculum, { mastery: { a: 0.9 } })).toEqual(["learning", "c"]);
  expect(notices).toEqual([expect.stringContaining('such as "b"')]);
});

test("an item with a skill and its prerequisite is open only if nothing else teaches that", () => {
  expect(offered(buildCurriculum(plain("ab", "b"), links("ab")))).toEqual(["learning", "ab"]);
  expect(offered(buildCurriculum(plain("ab", "a"), links("ab")))).toEqual(["learning", "a"]);
});

test("a goal whose only item is locked by another skill leads to that skill's prerequisite", () => {
  const curriculum = buildCurriculum(plain("gx", "y", "z"), links("yx"));
  expect(offered(curriculum, { goal: ["g"] })).toEqual(["learning", "y"]);
});

test("among thousands of like items the earliest win, and the rest are never read", () => {
  const items = Array.from({ length: 3000 }, (_, id) => ({ id: `${id}`, skills: [`${id % 2}`] }));
  const read = new Set();
  const learner = {
    mastery: [0.6, 0.6],
    exposures: new Map([[1, 1]]),
    allowed: { has: (item) => Boolean(read.add(item)) },
  };
  expect(selectCandidates(buildCurriculum(items), learner, { limit: 3 }).items).toEqual([0, 2, 3]);
  expect(read.size).toBeLessThan(10);
});

test("coherence follows links forward, and is zero at the first step", () => {
  const curriculum = buildCurriculum(plain("a", "b", "c"), links("ab"));
  const pairs = [
    [0, 1],
    [1, 1],
    [1, 0],
    [0, 2],
    [-1, 0],
  ];
  expect(pairs.map(([from, to]) => coherence(curriculum, from, to))).toEqual([1, 1, 0, 0, 0]);
});

test("right answers walk a new learner to the goal, and wrong ones lock it again", () => {
  const curriculum = buildCurriculum(plain("c", "b", "a"), links("ab", "bc"));
  const learner = describeLearner(curriculum, { goal: ["c"] });
  const path = [];
  for (let next = selectCandidates(curriculum, learner); next.status !== "complete"; ) {
    path.push(curriculum.items[next.items[0]].id);
    recordAnswer(curriculum, learner, next.items[0], 1);
    next = selectCandidates(curriculum, learner);
  }
  expect([...new Set(path)]).toEqual(["a", "b", "c"]);
  for (let answer = 0; answer < 4; answer++) recordAnswer(curriculum, learner, 1, 0);
  expect(explainCandidates(curriculum, learner, {}, [0])[0].cause).toBe("locked");
});

test("bad input is named", () => {
  const curriculum = buildCurriculum(plain("a"));
  expect(() => buildCurriculum(plain("a", "a"))).toThrow('lists "a" twice');
  expect(() => buildCurriculum([{ id: "a", skills: [], rating: NaN }])).toThrow('column "rating"');
  expect(() => selectCandidates(curriculum, { mastery: [NaN] })).toThrow('mastery of "a"');
  expect(() => selectCandidates(curriculum, { mastery: [] })).toThrow("0 values");
  expect(() => offered(curriculum, { goal: ["toString"] })).toThrow('no skill "toString"');
  expect(() => offered(buildCurriculum(plain("ab")), { goal: ["B"] })).toThrow('such as "b"');
  expect(() => offered(curriculum, {}, { unlockAt: 0.9 })).toThrow("unlockAt");
});

const skill = fc.nat(5);
const share = fc.nat(20).map((value) => value / 20);
const situation = fc.record({
  pairs: fc.array(fc.tuple(skill, skill), { maxLength: 8 }),
  extra: fc.array(
    fc.record({ skills: fc.array(skill, { maxLength: 3 }), difficulty: share, rating: share }),
  ),
  mastery: fc.array(share, { minLength: 6, maxLength: 6 }),
  goal: fc.array(skill, { maxLength: 2 }),
  allowed: fc.option(fc.array(fc.nat(15)), { nil: undefined }),
  withheld: fc.array(skill, { maxLength: 2 }),
  exposures: fc.array(fc.tuple(fc.nat(15), fc.nat(5))),
  rules: fc.record({ limit: fc.integer({ min: 2, max: 6 }), reviewPlaces: fc.nat(1) }),
});

function arrange({ pairs, extra, mastery, goal, allowed, withheld, exposures }) {
  const edges = pairs.filter(([a, b]) => a !== b).map((pair) => pair.toSorted().map(String));
  const more = extra.map((item, at) => ({
    ...item,
    id: `x${at}`,
    skills: item.skills.map(String),
  }));
  const curriculum = buildCurriculum([...plain(..."012345"), ...more], links(...edges));
  const learner = {
    mastery,
    goal,
    allowed: allowed && new Set(allowed),
    withholds: (skill) => withheld.includes(skill),
    exposures: new Map(exposures),
  };
  return { edges, curriculum, learner };
}

test("no locked or disallowed item is ever offered, and something is whenever one is open", () => {
  fc.assert(
    fc.property(situation, (drawn) => {
      const { edges, curriculum, learner } = arrange(drawn);
      const open = [...curriculum.items.keys()].filter(
        (item) =>
          (learner.allowed?.has(item) ?? true) &&
          !curriculum.items[item].skills.some((skill) => drawn.withheld.includes(Number(skill))) &&
          edges.every(
            ([from, to]) =>
              !curriculum.items[item].skills.includes(to) || drawn.mastery[from] >= 0.6,
          ),
      );
      const { items } = selectCandidates(curriculum, learner, drawn.rules);
      expect(open).toEqual(expect.arrayContaining(items));
      expect(items.length > 0).toBe(open.length > 0);
      expect(new Set(items).size).toBe(items.length);
      expect(items.length).toBeLessThanOrEqual(drawn.rules.limit);
    }),
    { numRuns: 1000 },
  );
});

test("the sparse search finds what scoring and sorting every item finds", () => {
  fc.assert(
    fc.property(situation, (drawn) => {
      const { curriculum, learner } = arrange(drawn);
      const rules = { limit: drawn.rules.limit };
      const { status, items } = selectCandidates(curriculum, learner, rules);
      fc.pre(status === "learning");
      const ranked = explainCandidates(curriculum, learner, rules, curriculum.items.keys())
        .filter(({ cause }) => cause === "needed" || cause === "outranked")
        .sort((a, b) => b.score - a.score)
        .map(({ item }) => curriculum.itemNumbers.get(item));
      expect(items).toEqual(ranked.slice(0, rules.limit));
    }),
    { numRuns: 300 },
  );
});
