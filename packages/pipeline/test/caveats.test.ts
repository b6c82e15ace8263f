import { expect, test } from "vitest";
import { withCaveats } from "../src/offline/caveats.ts";

const derived = { kind: "events", model: { encoder: { actionSource: "derived" } } };

test.each([
  [0.746, 140, "inconclusive"], // As in a course with one fixed order.
  [0.95, 140, "trial"],
  [0.746, 5, "trial"], // Too few effective learners for the mean to say anything.
])(
  "with derived actions, a mean weight of %d from %i effective learners leaves %s",
  (meanWeight, learnerEss, verdict) => {
    const diagnostics = {
      meanWeight,
      learnerEss,
      learners: 372,
      checks: [{ name: "mean-weight", passed: true }],
    };
    const result = withCaveats(
      { verdict: "trial", adequate: true, reasons: [], assumptions: [], diagnostics },
      derived,
    );
    expect([result.verdict, result.diagnostics.checks[0].passed]).toEqual([
      verdict,
      verdict === "trial",
    ]);
    expect(result.assumptions.map(({ name }) => name)).toEqual(["item-rule"]);
  },
);
