/** A simulated input. It is written both as an event log and as a decision log. */
export interface Shape {
  learners: number;
  /** Each learner's rows, in sessions of ten. */
  rows: number;
  /** The first learner's rows instead, all in one session. */
  longest?: number;
  items: number;
  skills: number;
  actions: number;
  features: number;
}

const usual: Shape = { learners: 2000, rows: 50, items: 433, skills: 23, actions: 7, features: 13 };

/** No size here had any part in tuning a kernel. */
export const shapes = {
  tiny: { learners: 100, rows: 10, items: 37, skills: 5, actions: 3, features: 2 },
  usual,
  tenfold: { ...usual, learners: 20_000, items: 4331, skills: 97 },
  wide: { learners: 1000, rows: 20, items: 3001, skills: 300, actions: 300, features: 37 },
  long: { ...usual, learners: 200, longest: 100_000 },
  million: { ...usual, learners: 1_000_000, rows: 1 },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof shapes;
