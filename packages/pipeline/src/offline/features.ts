import { featureIndex, featureValue, type Scaler, stateFeatures, unscale } from "@lp/encoding";
import type { EventModel } from "../events/index.ts";

/** How a log becomes states: by a model of its events, or by scaling the platform's own. */
export type StateEncoding =
  | { kind: "events"; model: EventModel }
  | { kind: "decisions"; scaler: Scaler };

/** One feature of the state, as a person would speak of it. */
export interface Feature {
  label: string;
  isFlag: boolean;
  unscale: (scaled: number) => number;
  /** What to call it when learners are grouped by it. Without this, they never are. */
  stratum?: string;
}

export function scalerOf(encoding: StateEncoding): Scaler {
  return encoding.kind === "events" ? encoding.model.encoder.scaler : encoding.scaler;
}

export function featuresOf(encoding: StateEncoding): Feature[] {
  const scaler = scalerOf(encoding);
  if (encoding.kind === "decisions") {
    return scaler.center.map((_, index) => ({
      label: `state_${index}`,
      isFlag: false,
      unscale: (scaled) => unscale(scaler, index, scaled),
      stratum: `state_${index}`,
    }));
  }
  const strata = {
    [featureIndex.priorMastery]: "mastery",
    [featureIndex.priorEngagement]: "engagement",
  };
  return stateFeatures.map(({ label, kind }, index) => ({
    label,
    isFlag: kind === "flag",
    unscale: (scaled) => featureValue(scaler, index, scaled),
    stratum: strata[index],
  }));
}
