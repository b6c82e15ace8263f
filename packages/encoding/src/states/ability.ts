/** How answers depend on ability, and how ability moves. All are in logits unless said. */
export interface AbilityParameters {
  /** Of the general aptitude, between learners. */
  aptitudeVariance: number;
  /** Of one skill's starting ability, around the learner's aptitude. */
  skillVariance: number;
  /** The variance that each event adds. It keeps the Elo step from shrinking to nothing. */
  volatility: number;
  /** The chance of a right answer with no ability at all. */
  guess: number;
  /** The chance of a wrong answer despite full ability. */
  slip: number;
  /** The usual learning from a first attempt at a skill. */
  practiceRate: number;
  /** The same for a scaffold. */
  scaffoldRate: number;
  /** How fast an unpractised skill returns to the learner's aptitude, per day. */
  forgetting: number;
  /** How much easier an item is for having been seen before. */
  seenBonus: number;
  /** How much easier again if that was in this session. */
  sessionBonus: number;
}

/** A Gaussian belief about the general aptitude g, which all of a learner's skills share. */
export interface Aptitude {
  mean: number;
  variance: number;
}

/** A belief about one skill's ability θ given g: θ | g ~ N(offset + loading · g, variance). */
export interface SkillBelief {
  offset: number;
  loading: number;
  variance: number;
  /** The part of the estimate that is learning as usual, which no answer has shown yet. */
  unconfirmed: number;
  /** Events on this skill so far. */
  practice: number;
  /** The learner's clock, in hours, when the belief was last brought up to date. */
  clock: number;
}

/** One event, as the estimate of ability needs it. */
export interface Evidence {
  difficulty: number;
  /** 0 for an item that is new to the learner, 1 if seen before, 2 if seen in this session. */
  familiarity: number;
  /** `NaN` unless the answer was observed and unaided. */
  outcome: number;
  scaffold: boolean;
  clock: number;
}

/** What was predicted for an event before its outcome was read. */
export interface Forecast {
  /** The best prediction of the outcome, which counts on learning as usual. */
  success: number;
  /** Its derivative with respect to ability. */
  slope: number;
  /** The prediction from confirmed ability alone: what an answer must beat to earn gain. */
  expected: number;
}

/** The share of what is known about a skill that still holds at `clock`. */
export function retention(model: AbilityParameters, belief: SkillBelief, clock: number): number {
  return belief.clock === clock ? 1 : Math.exp((model.forgetting * (belief.clock - clock)) / 24);
}

/** The estimated ability on a skill, of which the share `kept` has not been forgotten. */
export function abilityOf(aptitude: Aptitude, belief: SkillBelief, kept = 1): number {
  return kept * (belief.offset + belief.loading * aptitude.mean) + (1 - kept) * aptitude.mean;
}

/**
 * Predicts an event into `forecast`, then updates the beliefs by it. This is Elo's rule,
 * θ ← θ + K (outcome − prediction), with K set by what is still unknown, as in a Kalman filter:
 * a fixed K lags behind a new learner, and a policy could farm that lag. The prediction is
 * guess + (1 − guess − slip) σ(θ − difficulty), where θ is the mean over the item's `skills`.
 */
export function absorb(
  model: AbilityParameters,
  aptitude: Aptitude,
  skills: readonly SkillBelief[],
  evidence: Evidence,
  forecast: Forecast,
): void {
  const share = 1 / skills.length;
  let ability = 0;
  let loading = 0;
  let ownVariance = 0;
  let unconfirmed = 0;
  for (const belief of skills) {
    if (belief.clock !== evidence.clock) age(model, belief, evidence.clock);
    ability += share * abilityOf(aptitude, belief);
    loading += share * belief.loading;
    ownVariance += share * share * belief.variance;
    unconfirmed += share * belief.unconfirmed;
  }
  if (evidence.familiarity > 0) ability += model.seenBonus;
  if (evidence.familiarity > 1) ability += model.sessionBonus;

  // MacKay's approximation to the mean of a logistic function of a Gaussian.
  const sharedVariance = loading * loading * aptitude.variance;
  const flattening = 1 / Math.sqrt(1 + (Math.PI / 8) * (sharedVariance + ownVariance));
  const logit = Math.max(-12, Math.min(12, flattening * (ability - evidence.difficulty)));
  const range = 1 - model.guess - model.slip;
  const known = 1 / (1 + Math.exp(-logit));
  const success = model.guess + range * known;
  const slope = range * known * (1 - known) * flattening;
  forecast.success = success;
  forecast.slope = slope;
  forecast.expected =
    unconfirmed === 0
      ? success
      : model.guess + range / (1 + Math.exp(flattening * unconfirmed - logit));

  if (!Number.isNaN(evidence.outcome)) {
    const surprise = evidence.outcome - success;
    const noise = success * (1 - success);
    const stepPerVariance = (share * slope) / (noise - slope * slope * sharedVariance);
    for (const belief of skills) {
      const step = stepPerVariance * belief.variance;
      belief.offset += step * (surprise + slope * loading * aptitude.mean);
      belief.loading -= step * slope * loading;
      belief.unconfirmed -= step * slope * unconfirmed;
      belief.variance -= step * slope * share * belief.variance;
    }
    const covariance = slope * loading * aptitude.variance;
    aptitude.mean += (covariance / noise) * surprise;
    aptitude.variance -= (covariance / noise) * covariance;
  }

  const rate = evidence.scaffold ? model.scaffoldRate : model.practiceRate;
  for (const belief of skills) {
    const learning = rate / (1 + belief.practice / halvingPractice);
    belief.offset += learning;
    belief.unconfirmed += learning;
    belief.variance += model.volatility;
    belief.practice++;
  }
}

/** The usual learning from an event has halved after this many on the same skill. */
const halvingPractice = 10;

/** Carries a belief into a later session. */
function age(model: AbilityParameters, belief: SkillBelief, clock: number): void {
  const kept = retention(model, belief, clock);
  belief.offset *= kept;
  belief.loading = 1 - kept * (1 - belief.loading);
  belief.variance = kept * kept * belief.variance + (1 - kept * kept) * model.skillVariance;
  // What earlier sessions taught is prior ability now: testing it again is no gain.
  belief.unconfirmed = 0;
  belief.clock = clock;
}
