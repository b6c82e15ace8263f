import { checkNumber, withDefaults } from "@lp/core";

/** The thresholds of Table 3 and the weights of eq. 15. */
export interface CandidateRules {
  /** The most candidates to return. @defaultValue 20 */
  limit: number;
  /** A skill is mastered from here. @defaultValue 0.85 */
  masteredAt: number;
  /** A skill is locked while any prerequisite is below this. @defaultValue 0.6 */
  unlockAt: number;
  /** The widest gap between mastery and difficulty. @defaultValue 0.5 */
  maxDifficultyGap: number;
  /** The lowest rating or completion rate, from 0 to 1. @defaultValue 0.25 */
  minQuality: number;
  /** An item that was shown this often rests while there are others. @defaultValue 3 */
  maxExposures: number;
  /** How many of the `limit` places go to review, if any skill is mastered. @defaultValue 0 */
  reviewPlaces: number;
  /** β. @defaultValue 0.1 */
  ratingWeight: number;
  /** δ. @defaultValue 0.3 */
  exposureWeight: number;
}

const defaults: CandidateRules = {
  limit: 20,
  masteredAt: 0.85,
  unlockAt: 0.6,
  maxDifficultyGap: 0.5,
  minQuality: 0.25,
  maxExposures: 3,
  reviewPlaces: 0,
  ratingWeight: 0.1,
  exposureWeight: 0.3,
};

const checked = new WeakSet<Partial<CandidateRules>>([Object.freeze(defaults)]);

/** Fills in the defaults and checks the result. Passing that result on saves checking it again. */
export function candidateRules(options: Partial<CandidateRules> = defaults): CandidateRules {
  if (checked.has(options)) return options as CandidateRules;
  const rules = withDefaults(defaults, options);
  checkNumber("limit", rules.limit, { integer: true, min: 1 });
  checkNumber("masteredAt", rules.masteredAt, { above: 0, max: 1 });
  // A prerequisite that was mastered yet still locking would never be offered again.
  checkNumber("unlockAt", rules.unlockAt, { min: 0, max: rules.masteredAt });
  checkNumber("maxDifficultyGap", rules.maxDifficultyGap, { min: 0, max: 1 });
  checkNumber("minQuality", rules.minQuality, { min: 0, max: 1 });
  checkNumber("maxExposures", rules.maxExposures, { min: 1 });
  checkNumber("reviewPlaces", rules.reviewPlaces, { integer: true, min: 0, below: rules.limit });
  checkNumber("ratingWeight", rules.ratingWeight, { min: 0 });
  checkNumber("exposureWeight", rules.exposureWeight, { min: 0 });
  checked.add(Object.freeze(rules));
  return rules;
}
