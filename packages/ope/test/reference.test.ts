import { readFileSync } from "node:fs";
import {
  ConfidenceSequence,
  closedFormInterval,
  episodeTerms,
  evaluate,
  returnDistributions,
  temperedEstimates,
} from "@lp/ope";
import { describe, expect, test } from "vitest";
import { asEpisodes, expectNear, fixture, times } from "./helpers.ts";

const quick = { resamples: 0 };
const sequentialNames = {
  dm: "dm",
  tis: "trajectoryIps",
  pdis: "ips",
  dr: "dr",
  snTis: "trajectorySnips",
  snPdis: "snips",
  snDr: "wdr",
};

function expectWeights(diagnostics, expected) {
  for (const name of ["meanWeight", "maxWeight", "ess"])
    expectNear(diagnostics[name], expected[name]);
  if ("zeroWeights" in expected) expect(diagnostics.zeroWeights).toBe(expected.zeroWeights);
}

function expectInterval({ lower, upper }, expected) {
  expectNear(lower, expected[0], 1e-9);
  expectNear(upper, expected[1], 1e-9);
}

describe.each([1, 2, 3, 4])("bandit-%i", (number) => {
  const { params, inputs, estimates, intervals, diagnostics } = fixture(`bandit-${number}`);
  const log = asEpisodes(
    inputs.action.map((_, row) => [
      Object.fromEntries(Object.entries(inputs).map(([name, column]) => [name, column[row]])),
    ]),
  );

  test("estimates and weights", () => {
    const result = evaluate(log, quick);
    const names = {
      ips: "ipw",
      snips: "snipw",
      dm: "dm",
      dr: "dr",
      wdr: "sndr",
      trajectoryDr: "dr",
    };
    for (const [ours, theirs] of Object.entries(names))
      expectNear(result.estimates[ours].value, estimates[theirs].textbook);
    expectWeights(result.diagnostics, diagnostics);
  });

  test.each([
    ["clippedIpw", "clip", "clipLambda", "ips"],
    ["clippedIpw", "clipRatio", "clipLambda", "ips"],
    ["clippedDr", "clip", "clipLambda", "dr"],
    ["switchDr", "switch", "switchLambda", "dr"],
    ["drShrinkage", "shrinkage", "shrinkLambda", "dr"],
    ["subGaussianIpw", "subGaussian", "subGaussianLambda", "ips"],
    ["subGaussianDr", "subGaussian", "subGaussianLambda", "dr"],
  ])("%s by %s", (name, method, parameter, estimator) => {
    const result = temperedEstimates(log, { ...quick, method, parameter: params[parameter] });
    expectNear(result.estimates[estimator].value, estimates[name].textbook);
  });

  test("the Gaussian interval", () => {
    const options = { estimator: "ips", method: "normal", confidence: 1 - params.alpha };
    expectInterval(closedFormInterval(log, options), intervals.gaussianInterval.textbook);
  });

  test("the confidence sequence", () => {
    const sequence = new ConfidenceSequence({
      returnBounds: [params.rmin, params.rmax],
      confidence: 1 - params.alpha,
    });
    params.checkpoints.forEach((rows, index) => {
      sequence.add(log.slice(params.checkpoints[index - 1] ?? 0, rows));
      expectInterval(sequence.intervals().value, intervals.confidenceSequence.textbook[index]);
    });
  });
});

describe.each([1, 2, 3, 4, "ragged-1"])("sequential-%s", (name) => {
  const { params, episodes, estimates, intervals, distribution, diagnostics } = fixture(
    `sequential-${name}`,
  );
  const log = asEpisodes(episodes);
  const { gamma } = params;

  test("estimates and weights", () => {
    const result = evaluate(log, { ...quick, gamma });
    for (const [theirs, ours] of Object.entries(sequentialNames))
      expectNear(result.estimates[ours].value, estimates[theirs].textbook);
    expectWeights(result.diagnostics, diagnostics);
  });

  test.each(["dm", "tis", "pdis", "dr"])("intervals of %s", (theirs) => {
    const options = { gamma, estimator: sequentialNames[theirs], confidence: 1 - params.alpha };
    const terms = episodeTerms(log, options);
    const termBounds = [Math.min(...terms), Math.max(...terms)];
    for (const [method, key] of [
      ["t", "tTest"],
      ["hoeffding", "hoeffding"],
      ["bernstein", "bernstein"],
    ]) {
      expectInterval(
        closedFormInterval(log, { ...options, method, termBounds }),
        intervals[theirs][key].textbook,
      );
    }
  });

  test("the return's distribution", () => {
    const { target } = returnDistributions(log, { gamma });
    expectNear(target.mean, distribution.mean.textbook);
    expectNear(target.variance, distribution.variance.textbook);
    for (const [index, x] of params.returnGrid.entries())
      expectNear(target.cdf(x), distribution.cdf.textbook[index]);
    for (const [index, level] of params.cvarLevels.entries()) {
      expectNear(target.cvar(level), distribution.cvar.textbook[index]);
      expect(target.cdf(target.quantile(level))).toBeGreaterThanOrEqual(level);
      expect(target.cdf(target.quantile(level) - 1e-9)).toBeLessThan(level);
    }
  });
});

test.each(fixture("edge-cases"))("$description", ({ episodes, gamma, textbook }) => {
  const { estimates } = evaluate(asEpisodes(episodes), { gamma });
  for (const [theirs, ours] of Object.entries(sequentialNames)) {
    if (textbook[theirs] === null)
      expect(estimates[ours]).toEqual({ value: null, lower: null, upper: null });
    else expectNear(estimates[ours].value, textbook[theirs]);
  }
});

describe.skipIf(!process.env.LP_DATA)("real logs", () => {
  const read = (path) => readFileSync(`${process.env.LP_DATA}/${path}`, "utf8");
  function rows(path) {
    const [header, ...lines] = read(path)
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(","));
    return lines.map((cells) =>
      Object.fromEntries(header.map((name, index) => [name, Number(cells[index])])),
    );
  }

  test.each(["men", "women"])("Open Bandit: the uniform policy from bts-%s", (campaign) => {
    const {
      nActions,
      randomFromBts: expected,
      bts,
      random,
    } = JSON.parse(read("open-bandit/expected.json"))[campaign];
    const targetProbs = times(nActions, () => 1 / nActions);
    const log = asEpisodes(
      rows(`open-bandit/bts-${campaign}.csv`).map((row) => [
        { action: row.item_id, reward: row.click, propensity: row.propensity_score, targetProbs },
      ]),
    );
    const result = evaluate(log);
    expectNear(result.estimates.ips.value, expected.ipw.textbook);
    expectNear(result.estimates.snips.value, expected.snipw.textbook);
    expectNear(result.baseline.value, bts.clickRate);
    expectWeights(result.diagnostics, expected);
    const { value, upper } = closedFormInterval(log, { estimator: "ips", method: "normal" });
    expectNear((upper - value) / 1.959963984540054, expected.ipwStandardError, 1e-9);
    if (campaign === "women") {
      expect(result.verdict).toBe("inconclusive");
      expect(result.reasons[0]).toMatch(/overlap/);
    } else {
      expect(result.verdict).toBe("keep");
      expect(result.estimates.snips.upper).toBeGreaterThan(random.clickRate);
    }
  });

  test("SmartPrimer: the rows with a probability of zero are named", () => {
    const steps = rows("smartprimer/decisions.csv").map((row) => ({
      action: row.action,
      reward: row.reward,
      propensity: [row.p_hint, row.p_nothing, row.p_encourage, row.p_question][row.action],
      targetProbs: [0.25, 0.25, 0.25, 0.25],
    }));
    const zeros = steps.flatMap(({ propensity }, index) => (propensity === 0 ? [index + 1] : []));
    expect(zeros).toHaveLength(2);
    expect(() => evaluate(asEpisodes(steps.map((step) => [step])))).toThrow(
      new RegExp(`row ${zeros[0]}, column "propensity".*row ${zeros[1]}\\b`),
    );
  });
});
