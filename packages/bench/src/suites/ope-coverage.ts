/**
 * `pnpm bench ope-coverage [repetitions = 500] [untuned | row…]`: how often @lp/ope's interval holds
 * an exactly known improvement, how often each verdict is given, and the recommended estimate's error.
 */
import type { Evaluation } from "@lp/ope";
import { cases, untunedCases } from "../ope/cases.ts";
import { deviation, repeat } from "../ope/repeat.ts";

const count = Number(process.argv[2] ?? 500);
const percent = (part: number, whole: number): string =>
  whole > 0 ? ((100 * part) / whole).toFixed(1) : "–";
const totals = { adequate: 0, covered: 0, lowestZ: Infinity };
const errorRatios: number[] = [];

console.log(
  "| Problem | Horizon | Learners | Share | Setting | Adequate | Covered | Marginal | Deploy | Trial | RMSE ÷ DR's |",
);
console.log(`|${" --- |".repeat(11)}`);
const rows = process.argv
  .slice(3)
  .flatMap((row) => (row === "untuned" ? untunedCases : cases[Number(row) - 1]));
for (const setting of rows.length > 0 ? rows : cases) {
  const { horizon, value, gain, results } = await repeat(setting, count, 1001);
  const share = (test: (result: Evaluation) => boolean): string =>
    percent(results.filter(test).length, count);
  const adequate = results.filter((result) => result.adequate);
  const covered = adequate.filter(
    ({ improvement: { lower, upper } }) =>
      lower !== null && upper !== null && lower - 1e-9 <= gain && gain <= upper + 1e-9,
  ).length;
  const error = (pick: (result: Evaluation) => number | null | undefined): number =>
    deviation(
      results.map((result) => pick(result) ?? Number.NaN),
      value,
    );
  const ratio =
    error(({ estimates, recommended }) => estimates[recommended]?.value) /
    error(({ estimates }) => estimates.dr.value);
  if (horizon >= 10) errorRatios.push(ratio);
  totals.adequate += adequate.length;
  totals.covered += covered;
  const z = (covered - 0.93 * adequate.length) / Math.sqrt(0.93 * 0.07 * adequate.length);
  totals.lowestZ = Math.min(totals.lowestZ, z || 0);
  const cells = [
    typeof setting.problem === "number" ? `random-${setting.problem}` : setting.problem,
    horizon,
    `${setting.learners ?? 1000}${setting.episodes ? ` × ${setting.episodes}` : ""}`,
    setting.share,
    setting.note ?? "",
    percent(adequate.length, count),
    percent(covered, adequate.length),
    share(({ recommended }) => recommended === "marginalDr"),
    share(({ verdict }) => verdict === "deploy"),
    share(({ verdict }) => verdict === "trial"),
    ratio.toFixed(2),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
const meanLog = errorRatios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / errorRatios.length;
console.log(
  `\nCovered: ${percent(totals.covered, totals.adequate)}% of ${totals.adequate} adequate runs.`,
);
console.log(`The lowest case is ${totals.lowestZ.toFixed(1)} standard errors from 93%.`);
console.log(
  `RMSE ÷ DR's, geometric mean over ${errorRatios.length} cases of horizon 10 or more: ${Math.exp(meanLog).toFixed(2)}.`,
);
