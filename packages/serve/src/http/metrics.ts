import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { guardrailNames } from "../guardrails/rules.ts";
import type { Decision, Receipt } from "../messages.ts";
import type { Recommender } from "../recommender.ts";

export interface Metrics {
  contentType: string;
  request(route: string, status: number, seconds: number): void;
  decision(decision: Decision): void;
  outcome(receipt: Receipt): void;
  text(): Promise<string>;
}

/** No label holds a learner, an item or anything else that a caller chose. */
export function createMetrics(recommender: Recommender): Metrics {
  const registry = new Registry();
  const about = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): ConstructorParameters<typeof Histogram<string>>[0] & { collect?: undefined } => ({
    name: `lp_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const requests = new Histogram({
    ...about("request_duration_seconds", "Time to answer.", "route", "status"),
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1],
  });
  const decisions = new Counter(
    about("decisions_total", "Decisions returned.", "policy", "fallback"),
  );
  const outcomes = new Counter(about("outcomes_total", "Outcomes received.", "status"));
  const shares = new Gauge(
    about("policy_share", "Share of learners that a policy serves.", "policy"),
  );
  const stale = new Gauge(about("rollout_refused", "1 if the latest revision cannot be loaded."));
  const gauges = {
    value: new Gauge(
      about("guardrail_signal", "Signal in the last window.", "policy", "guardrail"),
    ),
    trigger: new Gauge(
      about("guardrail_trigger", "Level at which it fires.", "policy", "guardrail"),
    ),
    active: new Gauge(about("guardrail_active", "1 while it is in force.", "policy", "guardrail")),
  };
  return {
    contentType: registry.contentType,
    request: (route, status, seconds) => requests.observe({ route, status }, seconds),
    decision: ({ policy, fallback }) => decisions.inc({ policy, fallback: String(fallback) }),
    outcome: ({ status }) => outcomes.inc({ status }),
    text(): Promise<string> {
      const { policies, problem } = recommender.state;
      for (const gauge of [shares, ...Object.values(gauges)]) gauge.reset();
      stale.set(Number(problem !== undefined));
      for (const { version: policy, share, reading } of policies) {
        shares.set({ policy }, share);
        for (const guardrail of guardrailNames) {
          for (const field of ["value", "trigger", "active"] as const) {
            const value = reading.gauges[guardrail][field];
            if (value !== null) gauges[field].set({ policy, guardrail }, Number(value));
          }
        }
      }
      return registry.metrics();
    },
  };
}
