import { Random } from "@lp/core";
import { evaluate } from "@lp/ope";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import { afterEach, expect, test, vi } from "vitest";
import { centre, percent, range } from "../src/format.ts";
import {
  html,
  intervalChart,
  lineChart,
  renderEvaluationReport,
  renderOfflineReport,
  renderPathsReport,
} from "../src/index.ts";

const warn = vi.spyOn(console, "warn");
afterEach(() => expect(warn).not.toHaveBeenCalled());

const parse = (markup) => parseHTML(markup).document;
const textOf = (markup) => parse(markup).querySelector("main").textContent;
const hostile = `</title></text></svg><script>alert(1)</script><img src=x onerror="a">&amp;'`;

/** Action 1 earns 1 more than action 0, and the log takes each half of the time. */
function evaluation({ learners = 300, targetProbs = [0.3, 0.7], strata = 0, ...options } = {}) {
  const random = Random.fromSeed(1);
  const step = () => {
    const action = random.integer(2);
    return {
      action,
      reward: action + random.normal(0, 0.3),
      propensity: 0.5,
      targetProbs,
      q: [0, 1],
    };
  };
  const episodes = Array.from({ length: learners }, (_, n) => ({
    learner: `${n}`,
    stratum: strata ? `school ${n % strata}` : undefined,
    steps: [step(), step(), step()],
  }));
  return evaluate(episodes, { resamples: 50, ...options });
}

function offline(name, found = evaluation(), actions = 2) {
  const safety = {
    meanSupport: 0.5,
    lowSupportRate: 0,
    highUncertaintyRate: 0,
    prunedRate: 0.1,
    fallbackRate: 0,
  };
  const group = (level, improvement, keepsOldPolicy = false) => ({
    name: `${level} ${name}`,
    levels: [level, name],
    share: 0.25,
    improvement,
    keepsOldPolicy,
  });
  return {
    ...found,
    log: {
      file: "/home/someone/log.csv",
      learners: { train: 900, validation: 300, test: 300 },
      episodes: 1500,
      decisions: 4500,
      propensities: "logged",
    },
    policy: {
      boldness: 0.4,
      actions: Array.from({ length: actions }, (_, n) => ({
        name: `${name}${n}`,
        logging: 1 / actions,
        learned: (2 * n + 1) / actions ** 2,
      })),
      account: [name],
      safety,
      favourites: [true, false].map((pruned) => ({ support: 0.5, uncertainty: 0.2, pruned })),
      uncertaintyThreshold: 0.4,
    },
    selection: [{ boldness: 0.4, improvement: found.improvement, adequate: found.adequate }],
    training: [1, 2].map((step) => ({ step, bellmanError: 1 / step, penalty: 0, value: step })),
    groups: [
      group("gaining", { value: 1, lower: 0.5, upper: 1.5 }),
      group("losing", { value: -1, lower: -1.5, upper: -0.5 }),
      group("spared", { value: 0, lower: -0.1, upper: 0.1 }, true),
      group("rare", undefined),
    ],
    comparisons: ["learned", "baseline", "ablation"].map((kind) => ({
      name,
      kind,
      evaluation: found,
      safety,
    })),
    notices: [name],
  };
}

function paths(names, linked = true) {
  const estimate = { value: 1, lower: 0.5, upper: 1.5 };
  const skills = names.map((skill, n) => ({
    skill,
    mastery: n / names.length,
    expectedMastery: 1,
    answers: n % 2,
  }));
  const steps = names.slice(0, 3).map((name) => ({
    item: name,
    skills: [name],
    reason: name,
    success: 0.7,
    mastery: 0.4,
    expectedMastery: 0.6,
  }));
  return {
    kind: "paths",
    verdict: "trial",
    reasons: names.slice(0, 1),
    assumptions: [],
    notices: [],
    log: { events: 10, learners: 1, items: 3, skills: names.length },
    judgement: {
      learners: 60,
      steps: 20,
      policy: estimate,
      logged: estimate,
      improvement: estimate,
      learningRate: estimate,
      success: { policy: 0.7, logged: 0.6 },
    },
    tracing: {
      answers: 5,
      auc: null,
      logLoss: 0.6,
      calibrationError: 0.1,
      calibration: [{ answers: 5, predicted: 0.5, observed: 0.6 }],
    },
    cloning: { events: 10, cloned: 5 },
    curves: { encoder: [{ step: 0, logLoss: 0.6 }], policy: [] },
    graph: {
      prerequisites: linked
        ? names.slice(1).map((skill, n) => ({ prerequisite: names[n >> 1], skill }))
        : [],
      masteredAt: 0.85,
      unlockAt: 0.6,
    },
    examples: [
      { title: "A learner", plan: { events: 0, goal: [], status: "learning", steps, skills } },
    ],
    seed: 1,
  };
}

function expectSound(markup) {
  const document = parse(markup);
  expect(markup).not.toMatch(/NaN|undefined|Infinity|\[object|>null</);
  expect(document.querySelectorAll("script, img, iframe, a, [src], [onerror]")).toHaveLength(0);
  expect(document.querySelectorAll('svg:not([role="img"]), svg:not([aria-label])')).toHaveLength(0);
}

test.each([
  ["Switch to the new policy", {}],
  ["Try the new policy on a share of learners", { propensities: "estimated" }],
  ["Keep today’s policy", { targetProbs: [0.7, 0.3] }],
  ["This log cannot tell which policy is better", { learners: 10 }],
  ["This log cannot tell which policy is better", { learners: 1 }],
  ["This log cannot tell which policy is better", { learners: 2, targetProbs: [1, 0] }],
])("opens with “%s” for %j", (headline, options) => {
  const found = evaluation(options);
  const markup = renderOfflineReport(JSON.parse(JSON.stringify(offline("hint", found))));
  expectSound(markup);
  const document = parse(markup);
  expect(document.querySelector("h2").textContent).toBe(headline);
  const change = document.querySelectorAll(".tiles dd")[1].firstChild.textContent;
  if (!found.adequate) expect(change).toBe("Unknown");
  else expect(Number(change.replace("−", "-"))).toBeCloseTo(found.improvement.value, 1);
});

test("names harmed groups beside the verdict, and shows no folder", () => {
  const markup = renderOfflineReport(offline("learners"));
  const banner = parse(markup).querySelector(".banner").textContent;
  expect(banner).toContain("keep today’s policy: spared learners.");
  expect(banner).toContain("worse off with the new policy: losing learners.");
  expect(markup).toContain("log.csv");
  expect(markup).not.toContain("someone");
});

test("an evaluation alone has a report, with its sensitivity", () => {
  const markup = renderEvaluationReport(evaluation({ sensitivity: [1.5] }));
  expectSound(markup);
  expect(textOf(markup)).toContain("× 1.5");
});

test("an evaluation's strata are shown; of many, the worst are drawn and all are listed", () => {
  const found = evaluation({ learners: 2000, strata: 20, targetProbs: [0.7, 0.3] });
  const markup = renderEvaluationReport(found);
  expectSound(markup);
  const document = parse(markup);
  expect(document.querySelector(".banner").textContent).toMatch(/worse off.*and 15 more groups/);
  const drawn = document.querySelectorAll(
    'svg[aria-label="Improvement by group"] [aria-label="y-axis tick label"] text',
  );
  const [worst] = found.byStratum.toSorted((a, b) => a.improvement.upper - b.improvement.upper);
  expect([drawn.length, drawn[0].textContent]).toEqual([16, worst.stratum]);
  expect(textOf(markup).match(/Worse off/g)).toHaveLength(20);
});

test("estimators whose weights have run out are marked, beside a verdict whose own have not", () => {
  const found = evaluation();
  const warns = (adequate) => {
    const byHorizon = found.byHorizon.map((row) => ({ ...row, adequate }));
    const markup = renderEvaluationReport({ ...found, recommended: "marginalDr", byHorizon });
    return textOf(markup).includes("Too little evidence to believe");
  };
  expect([warns(true), warns(false)]).toEqual([false, true]);
});

test("users' text stays text, in prose and in charts", () => {
  const names = [hostile, "__proto__", "constructor", "&lt;<b>"];
  for (const markup of [renderOfflineReport(offline(hostile)), renderPathsReport(paths(names))]) {
    expectSound(markup);
    expect(markup).not.toMatch(/<script|<img|<b>/);
    expect(textOf(markup)).toContain(hostile);
  }
  const labels = [...parse(renderPathsReport(paths(names))).querySelectorAll("svg text")];
  expect(labels.map((label) => label.textContent)).toEqual(expect.arrayContaining(names.slice(1)));
});

test("any text survives the template, as content and as an attribute", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (text) => {
      const element = parse(html`<p title="${text}">${text}</p>`.markup).querySelector("p");
      expect([element.textContent, element.getAttribute("title")]).toEqual([text, text]);
    }),
  );
});

test("of 300 actions it draws those that change most, and lists them all", () => {
  const document = parse(renderOfflineReport(offline("item", evaluation(), 300)));
  const drawn = [
    ...document.querySelectorAll(
      'svg[aria-label^="How often"] [aria-label="y-axis tick label"] text',
    ),
  ];
  expect(drawn).toHaveLength(16);
  expect([drawn[0].textContent, drawn[15].textContent]).toEqual(["item299", "item0"]);
  expect(document.querySelector("main").textContent).toContain("item150");
});

test.each([
  [0, false],
  [1, false],
  [40, false],
  [800, true],
])("a paths report copes with %i skills (linked: %s)", (count, linked) => {
  const markup = renderPathsReport(
    paths(
      Array.from({ length: count }, (_, n) => `skill ${n}`),
      linked,
    ),
  );
  expectSound(markup);
  const document = parse(markup);
  expect(document.querySelectorAll('svg[aria-label="Mastery map"] rect')).toHaveLength(
    count + Math.min(3, count),
  );
  expect(document.querySelector('svg[aria-label^="The path"]') !== null).toBe(linked);
});

test("intervals are rounded by their width, and keep the sign of a bound near zero", () => {
  const interval = { value: 1000.123, lower: 1000.01, upper: 1000.236 };
  expect([centre(interval), range(interval)]).toEqual(["+1000.12", "+1000.01 to +1000.24"]);
  expect(range({ lower: -0.0001, upper: 0.5 })).toBe("−0.00 to +0.50");
  expect(range({ lower: null, upper: 1 })).toBe("n/a");
});

test("charts with nothing to draw are left out, and a wild interval is cut short", () => {
  const options = { title: "Chart", xLabel: "x" };
  expect(
    lineChart([{ name: "a", points: [{ x: new Date(0), y: null }] }], options),
  ).toBeUndefined();
  const rows = [1, 2, 1e30].map((size) => ({ label: "same", value: 0, lower: -size, upper: size }));
  const { markup } = intervalChart(rows, options);
  expect(markup).toContain(">+10<");
  expect(markup).toContain("−1e30 to +1e30) ⋯");
});

test("a gain that an inconclusive paths verdict does not back is not shown as a figure", () => {
  const change = (verdict) =>
    parse(renderPathsReport({ ...paths(["a"]), verdict })).querySelectorAll(".tiles dd")[2]
      .firstChild.textContent;
  expect([change("trial"), change("inconclusive")]).toEqual(["+1.00", "Unknown"]);
});

test("a rare thing is told from one that never happens", () => {
  expect([0, 0.0004, 0.126].map(percent)).toEqual(["0%", "<0.1%", "12.6%"]);
});
