import {
  banner,
  type Content,
  colors,
  decimal,
  html,
  lineChart,
  page,
  panels,
  paragraph,
  percent,
  section,
  table,
} from "@lp/report";
import { activeIn } from "../guardrails/guardrails.ts";
import {
  type Gauge,
  type GuardrailName,
  guardrailNames,
  type Reading,
} from "../guardrails/rules.ts";
import type { Recommender } from "../recommender.ts";
import type { Rollout } from "../rollout/state.ts";

const wording: Record<GuardrailName, [name: string, signal: string, response: string]> = {
  evidence: ["Evidence floor", "Mean action support", "Keeps to the best-supported actions"],
  uncertainty: [
    "Uncertainty cap",
    "Pruning rate",
    "Leaves half of the choices to the logging policy",
  ],
  drift: [
    "Distribution drift",
    "Feature drift score",
    "Pauses updates; judges by newer decisions only",
  ],
  tail: [
    "Tail risk",
    "Largest importance weight",
    "Caps weights at 4, and the horizon at 10 steps",
  ],
  experience: ["Learner experience", "Difficulty jump rate", "Avoids jumps in difficulty"],
};

/** The rollout, and the guardrails' signals over time, as in Figure 10 of Hery and Wawolangi. */
export async function statusPage({ state, store }: Recommender): Promise<string> {
  const { policies, problem } = state;
  const alarms = policies.flatMap(({ reading }) =>
    activeIn(reading).map((name) => wording[name][0]),
  );
  const troubled = alarms.length > 0 || problem !== undefined;
  const calm = problem ? "The latest change could not be loaded" : "No guardrail is in force";
  const sections = policies.map(async ({ version, share, reading }, place) => {
    const role = place === 0 ? "Serving" : share > 0 ? "On trial" : "In shadow";
    const readings = (await store.registry.readings(version, 200)).toReversed();
    return section(
      `${role}: ${version}`,
      paragraph(
        share > 0
          ? `It chooses for ${percent(share)} of learners.`
          : "Its choices are recorded, and never served.",
      ),
      readings.length > 0
        ? [gaugeTable(reading), panels(guardrailNames.map((name) => signalChart(name, readings)))]
        : paragraph("Its signals will show once it has made a full window of decisions."),
    );
  });
  return page({
    title: "lp serve",
    subtitle: "This page reloads every minute.",
    refreshSeconds: 60,
    body: [
      banner(
        {
          badge: troubled ? "Needs attention" : "Healthy",
          headline: alarms.length > 0 ? `In force: ${[...new Set(alarms)].join(", ")}` : calm,
          color: troubled ? colors.warning : colors.good,
        },
        problem && paragraph(problem),
      ),
      await Promise.all(sections),
      historySection(await store.registry.history(20)),
    ],
  });
}

function gaugeTable({ gauges }: Reading): Content {
  const stateOf = ({ value, trigger, active }: Gauge): Content => {
    if (active) return html`<strong style="color:${colors.warning}">In force</strong>`;
    if (value === null) return "No signal";
    return trigger === null ? "Calibrating" : "Quiet";
  };
  return table(
    guardrailNames,
    {
      Guardrail: (name) => wording[name][0],
      Signal: (name) => wording[name][1],
      Now: (name) => decimal(gauges[name].value),
      Trigger: (name) => decimal(gauges[name].trigger),
      State: (name) => stateOf(gauges[name]),
      Response: (name) => wording[name][2],
    },
    ["Signal", "State", "Response"],
  );
}

function signalChart(
  name: GuardrailName,
  readings: readonly (Reading & { time: number })[],
): Content {
  const points = readings.map(({ time, gauges }) => ({ x: new Date(time), y: gauges[name].value }));
  const trigger = readings.at(-1)?.gauges[name].trigger ?? null;
  const [, title] = wording[name];
  return lineChart([{ name: title, points }], {
    title,
    xLabel: "Time (UTC)",
    half: true,
    y: { zero: true },
    rules:
      trigger === null
        ? []
        : [{ value: trigger, label: name === "evidence" ? "fires below" : "fires above" }],
  });
}

function historySection(history: readonly Rollout[]): Content {
  const changes = history.flatMap(({ change }) => change ?? []);
  if (changes.length === 0) return undefined;
  return section(
    "Latest changes",
    table(
      changes,
      {
        "Time (UTC)": ({ time }) => new Date(time).toISOString().slice(0, 16).replace("T", " "),
        Change: ({ action }) => action,
        Policy: ({ version }) => version,
        Verdict: ({ verdict }) => verdict,
        Why: ({ override, reasons }) =>
          override ? html`<strong>Override:</strong> ${override}` : reasons?.[0],
      },
      ["Change", "Policy", "Verdict", "Why"],
    ),
  );
}
