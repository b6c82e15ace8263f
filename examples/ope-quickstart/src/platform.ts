/** A made-up practice app, standing in for your own platform and its log. */
import { Random } from "@lp/core";

/** The probabilities of no help, a hint and a worked example, given the wrong answers in a row so far. */
export type Rule = (wrongInARow: number) => number[];

/** What the app stores for each question. The probability is the one thing most logs lack. */
export interface Row {
  student: string;
  wrongInARow: number;
  support: number;
  probability: number;
  correct: boolean;
}

/** Mostly leaves learners to it, with some random variety. */
export const currentRule: Rule = () => [0.6, 0.2, 0.2];

/** `[wrong answers in a row][support]`: the chance of a right answer. */
const success = [
  [0.75, 0.72, 0.6],
  [0.5, 0.7, 0.6],
  [0.25, 0.4, 0.7],
];

/** One session for each student, of up to eight questions. Those who are stuck tend to leave. */
export function runSessions(rule: Rule, students: number, seed: number): Row[][] {
  const random = Random.fromSeed(seed);
  return Array.from({ length: students }, (_, index) => {
    const rows: Row[] = [];
    for (let wrongInARow = 0; rows.length < 8; ) {
      const probabilities = rule(wrongInARow);
      const support = random.categorical(probabilities);
      const correct = random.uniform() < success[wrongInARow][support];
      rows.push({
        student: `student-${index}`,
        wrongInARow,
        support,
        probability: probabilities[support],
        correct,
      });
      wrongInARow = correct ? 0 : Math.min(2, wrongInARow + 1);
      if (random.uniform() < 0.1 * wrongInARow) break;
    }
    return rows;
  });
}
