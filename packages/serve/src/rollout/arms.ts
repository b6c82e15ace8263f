import { mean, sum } from "@lp/core";
import type { Judgement } from "./state.ts";

const alpha = 0.05;
/** The interval is tightest, beside a fixed-sample one, at about this many learners. */
const tunedFor = 2000;
const fewestInArm = 50;
/** In standard deviations of the control arm's return. */
const worthwhile = 0.02;

/**
 * The verdict on a randomized trial, from one return for each learner. It may be asked at any time
 * and as often as one likes: the interval is a 95% asymptotic confidence sequence,
 * ± se · √(2 (1 + 1/m) · log(√(m + 1) / α)), with m = nρ².
 *
 * `flattery` is how far the measure may overstate the trial or, below 0, understate it. The interval
 * is widened by that on one side.
 *
 * Waudby-Smith et al., "Time-uniform central limit theory and asymptotic confidence sequences".
 */
export function compareArms(
  trial: readonly number[],
  control: readonly number[],
  flattery = 0,
): Judgement {
  const sizes = `${trial.length} learners on trial and ${control.length} others`;
  if (Math.min(trial.length, control.length) < fewestInArm) {
    return {
      verdict: "inconclusive",
      reasons: [`${sizes} have finished a session, and a verdict needs ${fewestInArm} of each.`],
    };
  }
  const [tried, usual] = [trial, control].map(describe);
  const rhoSquared = (-2 * Math.log(alpha) + Math.log(1 - 2 * Math.log(alpha))) / tunedFor;
  const m = (trial.length + control.length) * rhoSquared;
  const error = Math.sqrt(tried.variance / trial.length + usual.variance / control.length);
  const radius = error * Math.sqrt(2 * (1 + 1 / m) * Math.log(Math.sqrt(m + 1) / alpha));
  const value = tried.mean - usual.mean;
  const improvement = {
    value,
    lower: value - radius - Math.max(0, flattery),
    upper: value + radius - Math.min(0, flattery),
  };
  const [middle, lower, upper] = Object.values(improvement).map((figure) => figure.toPrecision(3));
  const found = `Between ${sizes}, the trial changes the return of a session by ${middle} (95% interval ${lower} to ${upper}, valid at every look, and allowing for easier items in either arm).`;
  if (improvement.lower > 0) return { verdict: "deploy", reasons: [found], improvement };
  if (improvement.upper < worthwhile * Math.sqrt(usual.variance)) {
    return { verdict: "keep", reasons: [found, "That rules out a worthwhile gain."], improvement };
  }
  const reasons = [found, "That allows both no gain and a worthwhile one, so the trial goes on."];
  return { verdict: "inconclusive", reasons, improvement };
}

function describe(values: readonly number[]): { mean: number; variance: number } {
  const centre = mean(values);
  const squares = sum(values.map((value) => (value - centre) ** 2));
  return { mean: centre, variance: squares / (values.length - 1) };
}
