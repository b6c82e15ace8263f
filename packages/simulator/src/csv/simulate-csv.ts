import { checkNumber, OptionError } from "@lp/core";
import { englishCourse } from "../platform/english.ts";
import { simulateHistories } from "../platform/event-log.ts";
import type { Platform } from "../platform/platform.ts";
import { tutoringPlatform } from "../platform/tutoring.ts";
import { decisionColumns, simulateDecisions } from "../tabular/log.ts";
import { type ProblemName, problemNames, tabularProblem } from "../tabular/problem.ts";
import { bestPolicy, exactValue, greedyPolicy } from "../tabular/solve.ts";
import {
  catalogCsv,
  csvHeader,
  csvRows,
  decisionLayout,
  eventLayout,
  prerequisitesCsv,
} from "./layouts.ts";

/** What to simulate. What is left out has the simulator's own default. */
export interface CsvOptions {
  learners?: number;
  /** For each learner. */
  sessions?: number;
  /** How often the logging policy chooses at random. */
  exploration?: number;
  /** Whether to log propensities, and an event log's actions. @defaultValue true */
  propensities?: boolean;
  /** If false, every choice is as good as any other. @defaultValue true */
  effect?: boolean;
  seed?: number;
}

/** Some learners' rows, as text. The first piece of a log opens with its header. */
export interface CsvPiece {
  text: string;
  rows: number;
  learners: number;
}

/** A simulator's files, in the columns that `@lp/io` reads. */
export interface SimulatedCsv {
  learners: number;
  /** Of all learners together. */
  sessions: number;
  actions: readonly string[];
  /** Exact discounted returns, for the small problems. */
  truth?: { gamma: number; horizon: number; logger: number; greedy: number; best: number };
  /** It is simulated as it is read, so a log of any size takes little memory. */
  log: Iterable<CsvPiece>;
  catalog?: string;
  prerequisites?: string;
}

const episodesInPiece = 10_000;

/**
 * Simulates a log as CSV. `source` is `tutoring` or `english` for an event log, and for a decision
 * log the name of a small problem, or `random-N` for the random one with seed N.
 */
export function simulateCsv(source: string, options: CsvOptions = {}): SimulatedCsv {
  const { learners = 1, sessions = 1, exploration, effect = true } = options;
  checkNumber("learners", learners, { min: 1, integer: true });
  checkNumber("sessions", sessions, { min: 1, max: 10_000, integer: true });
  if (source === "tutoring")
    return platformCsv(tutoringPlatform({ exploration, choicesMatter: effect }), options);
  if (source !== "english") return problemCsv(problemNamed(source), options);
  if (!effect) throw new OptionError("english has no variant in which choices have no effect.");
  return platformCsv(englishCourse({ exploration }), options);
}

function problemNamed(source: string): ProblemName | number {
  const seed = /^random-(\d{1,15})$/.exec(source)?.[1];
  const problem = seed === undefined ? problemNames.find((name) => name === source) : Number(seed);
  if (problem !== undefined) return problem;
  throw new OptionError(
    `There is no simulator named ${JSON.stringify(source)}. Choose tutoring, english, ${problemNames.join(", ")}, or random-N with a number for N.`,
  );
}

function platformCsv(platform: Platform, options: CsvOptions): SimulatedCsv {
  const { learners = platform.usual.learners, sessions = platform.usual.sessions } = options;
  const histories = simulateHistories(platform, { learners, sessions, seed: options.seed });
  const layout = eventLayout(platform, options.propensities ?? true);
  function* pieces(): Generator<CsvPiece> {
    yield { text: csvHeader(layout), rows: 0, learners: 0 };
    for (const history of histories)
      yield { text: csvRows(layout, history), rows: history.length, learners: 1 };
  }
  return {
    learners,
    sessions: learners * sessions,
    actions: platform.actions,
    log: pieces(),
    catalog: catalogCsv(platform),
    prerequisites: prerequisitesCsv(platform),
  };
}

function problemCsv(
  name: ProblemName | number,
  { learners = 2000, sessions = 1, exploration, effect, propensities, seed }: CsvOptions,
): SimulatedCsv {
  const problem = tabularProblem(name, { exploration, actionsMatter: effect });
  const [logger, greedy, best] = [problem.logger, greedyPolicy(problem), bestPolicy(problem)].map(
    (policy) => exactValue(problem, policy).value,
  );
  const learnersInPiece = Math.ceil(episodesInPiece / sessions);
  function* pieces(): Generator<CsvPiece> {
    for (let firstLearner = 0; firstLearner < learners; firstLearner += learnersInPiece) {
      const cohort = { firstLearner, learners: Math.min(learnersInPiece, learners - firstLearner) };
      const columns = decisionColumns(
        simulateDecisions(problem, { ...cohort, episodes: sessions, propensities, seed }),
      );
      const layout = decisionLayout(columns);
      const header = firstLearner === 0 ? csvHeader(layout) : "";
      const text = header + csvRows(layout, columns.reward.keys());
      yield { text, rows: columns.length, learners: cohort.learners };
    }
  }
  const { gamma, horizon, actions } = problem;
  const truth = { gamma, horizon, logger, greedy, best };
  return { learners, sessions: learners * sessions, actions, truth, log: pieces() };
}
