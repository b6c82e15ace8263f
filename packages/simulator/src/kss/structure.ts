/**
 * The fixed world of KSS, as in EduSim 0.0.2 with its default seed.
 *
 * Liu, Tong, Liu, Zhao, Chen, Ma & Wang (2019), "Exploiting Cognitive Structure for Adaptive Learning".
 */
export const concepts: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
export const prerequisites: readonly (readonly number[])[] = [
  [],
  [0],
  [0],
  [1],
  [2, 3, 5],
  [],
  [],
  [6],
  [2, 4, 7],
  [5, 8],
];
export const difficulties: readonly number[] = [0, 1, 2, 3, 3, 0, 3, 3, 4, 4];
export const teachingOrder: readonly number[] = [5, 0, 1, 2, 3, 4, 6, 7, 8, 9];

/** The orders in which the warm-up looks for a weak concept, under new and old NetworkX. */
export const scanOrders = {
  A: [0, 5, 6, 1, 2, 7, 3, 4, 8, 9],
  B: [6, 7, 5, 0, 2, 1, 3, 4, 8, 9],
} as const;

const successors = concepts.map((from) =>
  concepts.filter((to) => prerequisites[to].includes(from)),
);

/** N(ℓ), ascending: the concepts that can be studied with effect after ℓ. */
export const neighbours: readonly (readonly number[])[] = concepts.map((last) => {
  const around = prerequisites[last].flatMap((one) => [
    one,
    ...prerequisites[one],
    ...successors[one],
  ]);
  const near = [last, ...successors[last], ...around];
  return concepts.filter((concept) => near.includes(concept));
});

function spreadFrom(from: number, to: number): number {
  if (from === to) return 1;
  return successors[from].reduce((sum, next) => sum + spreadFrom(next, to) / 2, 0);
}

/** W: the share of one concept's growth that reaches another, halved along each link. */
export const spread: readonly (readonly number[])[] = concepts.map((from) =>
  concepts.map((to) => spreadFrom(from, to)),
);
