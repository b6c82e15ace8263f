import type { Verdict } from "@lp/ope";
import { banner } from "./blocks.ts";
import type { Content, Html } from "./html.ts";
import { colors } from "./page.ts";

const verdicts: Record<Verdict, { headline: string; color: string }> = {
  deploy: { headline: "Switch to the new policy", color: colors.good },
  trial: { headline: "Try the new policy on a share of learners", color: colors.accent },
  keep: { headline: "Keep today’s policy", color: colors.neutral },
  inconclusive: { headline: "This log cannot tell which policy is better", color: colors.warning },
};

/** Stands in a tile for a number that should not be believed. */
export const unknownFigure = { value: "Unknown", note: "too little evidence" };

/** What to do, in plain words. */
export function verdictBanner(verdict: Verdict, ...body: Content[]): Html {
  return banner({ badge: `Verdict: ${verdict}`, ...verdicts[verdict] }, body);
}
