import type { Evaluation, Verdict } from "@lp/ope";
import { list, paragraph, tiles } from "../blocks.ts";
import { centre, count, counted, decimal, isKnown, percent, range, signed } from "../format.ts";
import { type Content, html } from "../html.ts";
import { unknownFigure, verdictBanner } from "../verdict.ts";

const meanings: Record<Verdict, string> = {
  deploy:
    "Learners can be expected to do better with it than they do today, and the log holds enough evidence to say so.",
  trial:
    "The log points to a gain, but cannot prove it alone. A randomized trial would settle the matter.",
  keep: "The log holds enough evidence to say that the new policy brings no worthwhile gain.",
  inconclusive:
    "Keep today’s policy for now. The new one has not been shown to be better, nor to be worse.",
};

/** What the field calls the target and the logging policy, a product owner calls new and today's. */
export function inPlainWords(sentence: string): string {
  return sentence
    .replaceAll("target policy", "new policy")
    .replaceAll("logging policy", "current policy");
}

/** The verdict, its reasons and its key figures. `remarks` join the reasons. */
export function summary(evaluation: Evaluation, remarks: readonly string[] = []): Content {
  const { verdict, adequate, baseline, improvement, diagnostics, horizon } = evaluation;
  const { value } = improvement;
  const { returnDeviation, cutOffShare } = diagnostics;

  const change = {
    value: centre(improvement),
    note: `${range(improvement)} (${percent(evaluation.confidence)})`,
  };
  const size = {
    value: signed(isKnown(value) ? Number((value / returnDeviation).toPrecision(2)) : null),
    note: "standard deviations",
  };
  return [
    verdictBanner(
      verdict,
      paragraph(meanings[verdict]),
      list([...evaluation.reasons.map(inPlainWords), ...remarks]),
    ),
    tiles([
      { label: "Return today", value: decimal(baseline.value), note: "per episode" },
      { label: "Expected change", ...(adequate ? change : unknownFigure) },
      { label: "Size of the change", ...(adequate ? size : unknownFigure) },
      {
        label: "Learners tested",
        value: count(diagnostics.learners),
        note: counted(diagnostics.episodes, "episode"),
      },
    ]),
    html`<p class="muted">A <em>policy</em> is a way of choosing what a learner does next. An <em>episode</em> is one session, and its <em>return</em> is the sum of its rewards${
      horizon > 1 && `, discounted by ${evaluation.gamma} a step`
    }. The verdict covers ${horizon > 1 ? `up to ${horizon} decisions` : "the first decision"} of one episode, from the starts in the log; it says nothing of effects beyond that.${
      cutOffShare > 0 &&
      ` The log cut off ${percent(cutOffShare)} of the episodes, and their last logged step counts as their end.`
    }</p>`,
  ];
}
