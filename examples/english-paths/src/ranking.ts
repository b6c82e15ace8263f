import { type LearningEvent, mean, sum } from "@lp/core";
import type { Method } from "./methods/method.ts";
import { type Case, course, isPositive, itemNumbers } from "./world.ts";

/** Eqs. 24 and 25 of a ranking. */
export interface Quality {
  accuracy: number;
  ndcg: number;
}

/**
 * `logged` is the paper's measure, where the one relevant resource is the one that the log shows
 * next, if its feedback was positive. In `truth`, relevance is the hidden expected gain.
 */
export type RankingResults = Record<`${"logged" | "truth"}${"Catalog" | "Candidates"}`, Quality>;

/** One held-out event, with what each resource would have taught at that moment. */
interface Moment {
  event: LearningEvent;
  gains: Float32Array;
  /** The same for every method. */
  candidates: Set<number>;
}

const cutoff = 10;
const eventsEach = 4;

/** @param relevance For each of `items`, which are all that could be ranked. */
export function quality(
  ranking: readonly number[],
  items: Iterable<number>,
  relevance: ArrayLike<number>,
): Quality {
  const discounted = (gains: number[]): number =>
    sum(gains.map((gain, place) => gain / Math.log2(place + 2)));
  const ideal = [
    ...Float64Array.from(items, (item) => relevance[item])
      .sort()
      .slice(-cutoff)
      .reverse(),
  ];
  const found = ranking.slice(0, cutoff).map((item) => relevance[item]);
  return { accuracy: Number(found[0] === ideal[0]), ndcg: discounted(found) / discounted(ideal) };
}

async function walk(
  method: Method,
  cases: readonly Case[],
  moments: Moment[][],
  visit: (moment: Moment, ranking: number[]) => void,
): Promise<void> {
  const memories = await method.recall(cases.map(({ history }) => history));
  for (let step = 0; step < eventsEach; step++) {
    const active = [...cases.keys()].filter((at) => step < moments[at].length);
    const times = active.map((at) => moments[at][step].event.time as number);
    const rankings = await method.rank(
      active.map((at) => memories[at]),
      times,
    );
    active.forEach((at, row) => {
      visit(moments[at][step], rankings[row]);
      method.observe(memories[at], moments[at][step].event);
    });
  }
}

/** Logs the start of each case's next session, and returns a function that scores methods on it. */
export async function rankingTest(
  cases: readonly Case[],
  candidates: Method,
): Promise<(method: Method) => Promise<RankingResults>> {
  const moments = cases.map(({ learner: original }) => {
    const learner = original.twin(1);
    const own: Moment[] = [];
    while (own.length < eventsEach && !learner.left) {
      const gains = Float32Array.from(course.catalog, ({ id }) => learner.expectedGain(id));
      own.push({ gains, event: learner.followLogger(), candidates: new Set() });
    }
    return own;
  });
  await walk(candidates, cases, moments, (moment, ranking) => {
    moment.candidates = new Set(ranking);
  });

  return async (method) => {
    const found: Record<keyof RankingResults, Quality[]> = {
      loggedCatalog: [],
      loggedCandidates: [],
      truthCatalog: [],
      truthCandidates: [],
    };
    await walk(method, cases, moments, ({ event, gains, candidates }, ranking) => {
      const within = ranking.filter((item) => candidates.has(item));
      found.truthCatalog.push(quality(ranking, gains.keys(), gains));
      found.truthCandidates.push(quality(within, candidates, gains));
      if (!isPositive(event)) return;
      const positive = itemNumbers.get(event.item) as number;
      const relevance = new Uint8Array(gains.length).fill(1, positive, positive + 1);
      found.loggedCatalog.push(quality(ranking, [positive], relevance));
      if (candidates.has(positive))
        found.loggedCandidates.push(quality(within, [positive], relevance));
    });
    const means = Object.entries(found).map(([name, all]) => {
      const over = (measure: keyof Quality): number => mean(all.map((one) => one[measure]));
      return [name, { accuracy: over("accuracy"), ndcg: over("ndcg") }];
    });
    return Object.fromEntries(means);
  };
}
