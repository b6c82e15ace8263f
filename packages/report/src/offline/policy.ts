import * as Plot from "@observablehq/plot";
import { details, list, paragraph, section, table, tiles } from "../blocks.ts";
import { axis, chart, rowAxis } from "../chart.ts";
import { count, decimal, percent } from "../format.ts";
import type { Content } from "../html.ts";
import { colors } from "../page.ts";
import type { PolicyFacts } from "./data.ts";

const mostActions = 16;
const today = "#98a2b3";
/** The offline paper's Table 7. */
const lowSupport = 0.12;

export function actionSection({ actions, account, boldness }: PolicyFacts): Content {
  const shift = ({ learned, logging }: PolicyFacts["actions"][number]): number => learned - logging;
  const ranked = actions.toSorted((a, b) => Math.abs(shift(b)) - Math.abs(shift(a)));
  const shown = ranked.slice(0, mostActions).sort((a, b) => shift(b) - shift(a));
  const label = (name: string): string => (/^\d+$/.test(name) ? `action ${name}` : name);
  const y = (_: unknown, index: number): number => index;
  return section(
    "What the new policy does differently",
    paragraph(
      boldness === 0
        ? "Nothing: no change looked safe on the validation learners, so it chooses as today’s policy does."
        : `Its boldness is ${percent(boldness)}, where 0% would choose as today’s policy does, and 100% would take the action that it values most.`,
    ),
    list(account),
    chart(
      {
        title: "How often each action is chosen",
        note: `In the situations that the test learners met.${
          shown.length < actions.length
            ? ` These are the ${shown.length} of ${count(actions.length)} actions that change most.`
            : ""
        }`,
        legend: [
          { label: "Today (upper bar)", color: today },
          { label: "New policy (lower bar)", color: colors.accent },
        ],
      },
      {
        ...rowAxis(shown.map(({ name }) => label(name))),
        marginRight: 130,
        x: axis("Share of decisions", { grid: true, nice: true, ticks: 6, tickFormat: percent }),
        marks: [
          Plot.barX(shown, { y, x: "logging", fill: today, insetTop: 2, insetBottom: 13 }),
          Plot.barX(shown, { y, x: "learned", fill: colors.accent, insetTop: 13, insetBottom: 2 }),
          Plot.ruleX([0]),
          Plot.text(shown, {
            y,
            text: ({ logging, learned }) => `${percent(logging)} → ${percent(learned)}`,
            frameAnchor: "right",
            textAnchor: "start",
            dx: 12,
          }),
        ],
      },
    ),
    details(
      "Every action, as a table",
      table(ranked, {
        Action: ({ name }) => label(name),
        Today: ({ logging }) => percent(logging),
        "New policy": ({ learned }) => percent(learned),
      }),
    ),
  );
}

/** The offline paper's Figure 7 and Table 7. */
export function safetySection({ safety, favourites, uncertaintyThreshold }: PolicyFacts): Content {
  const at = { x: "support", y: "uncertainty" };
  const guide = { stroke: colors.neutral, strokeDasharray: "4 4" };
  return section(
    "Does it stay within what the log supports?",
    paragraph(
      "An action’s support is how often today’s policy takes it in the same situation. An action that looks best is pruned, and another is taken, where the log has too few examples of it or the models disagree about it.",
    ),
    tiles([
      { label: "Mean support", value: percent(safety.meanSupport), note: "of its choices" },
      {
        label: "Low support",
        value: percent(safety.lowSupportRate),
        note: `choices below ${percent(lowSupport)}`,
      },
      {
        label: "High uncertainty",
        value: percent(safety.highUncertaintyRate),
        note: "choices above 0.42",
      },
      { label: "Pruned", value: percent(safety.prunedRate), note: "of decisions" },
      { label: "Fell back", value: percent(safety.fallbackRate), note: "no action was left" },
    ]),
    favourites.length > 0 &&
      chart(
        {
          title: "Support against uncertainty",
          note: `The highest-valued action in each of ${count(favourites.length)} situations. The dashed lines mark ${percent(lowSupport)} support and the pruning threshold of ${decimal(uncertaintyThreshold)}.`,
          legend: [
            { label: "Accepted (dot)", color: colors.accent },
            { label: "Pruned (cross)", color: colors.warning },
          ],
        },
        {
          height: 320,
          x: axis("Support", { nice: true, zero: true, ticks: 8, tickFormat: percent }),
          y: axis("Uncertainty", { grid: true, nice: true, zero: true, ticks: 5 }),
          marks: [
            Plot.ruleX([lowSupport], guide),
            Plot.ruleY([uncertaintyThreshold], guide),
            Plot.dot(
              favourites.filter(({ pruned }) => !pruned),
              { ...at, fill: colors.accent, fillOpacity: 0.4, r: 3 },
            ),
            Plot.dot(
              favourites.filter(({ pruned }) => pruned),
              { ...at, stroke: colors.warning, symbol: "times", r: 3.5 },
            ),
          ],
        },
      ),
  );
}
