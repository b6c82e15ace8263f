import { readFileSync } from "node:fs";
import { Random } from "@lp/core";
import { type EventLog, historyOf } from "@lp/encoding";
import { predictionQuality, StateEncoder } from "@lp/state-encoder";
import { dataFile } from "./data.ts";

/** Two predictions of one learner's exam: for each of its questions, and as a whole. */
interface Sitting {
  right: number[];
  mastery: number[];
  skillAverage: number[];
  average: number;
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

function correlation(x: readonly number[], y: readonly number[]): number {
  const covariance = (a: readonly number[], b: readonly number[]): number =>
    mean(a.map((value, at) => value * b[at])) - mean(a) * mean(b);
  return covariance(x, y) / Math.sqrt(covariance(x, x) * covariance(y, y));
}

/** How well mastery after the last quiz predicts FORGET-SE's exam, which no model is shown. */
export async function predictExam(log: EventLog): Promise<Record<string, string | number>[]> {
  const lines = readFileSync(dataFile("forget-se/exam.csv"), "utf8").trim().split(/\r?\n/);
  const rows = lines.slice(1).map((line) => line.split(","));
  // There is no telling which of an id's rows is that learner's.
  const single = rows.filter(([id]) => rows.filter(([other]) => other === id).length === 1);
  const encoder = await StateEncoder.fit(log, { transitionSteps: 0 });
  const sittings: Sitting[] = [];
  for (const [id, ...marks] of single) {
    const learner = log.learner.values.indexOf(id);
    if (learner < 0) continue;
    const history = historyOf(log, learner);
    const { mastery } = await encoder.encode([encoder.recall(history)]);
    const right = marks.slice(0, -1).map(Number);
    const skills = right.map((_, at) => String(at + 1));
    const outcomes = (skill?: string): number[] =>
      history.flatMap((event) =>
        !skill || event.skills?.includes(skill) ? (event.outcome ?? []) : [],
      );
    const average = mean(outcomes());
    sittings.push({
      right,
      average,
      mastery: skills.map((skill) => mastery[encoder.knowledge.skills.indexOf(skill)]),
      skillAverage: skills.map(outcomes).map((own) => (own.length > 0 ? mean(own) : average)),
    });
  }
  encoder.dispose();

  const predictors: Record<string, (sitting: Sitting) => number[]> = {
    Mastery: ({ mastery }) => mastery,
    "Plain average": ({ average, right }) => right.map(() => average),
    "Average in each skill": ({ skillAverage }) => skillAverage,
  };
  return Object.entries(predictors).map(([predictor, predict]) => {
    const withScore = (sample: Sitting[]): number =>
      correlation(
        sample.map((one) => mean(predict(one))),
        sample.map(({ right }) => mean(right)),
      );
    const random = Random.fromSeed(1);
    const resampled = Array.from({ length: 1000 }, () =>
      withScore(sittings.map(() => sittings[random.integer(sittings.length)])),
    ).sort((a, b) => a - b);
    const { auc } = predictionQuality(
      sittings.flatMap(predict),
      sittings.flatMap(({ right }) => right),
    );
    return {
      predictor,
      learners: sittings.length,
      "r with exam score": `${withScore(sittings).toFixed(3)} (${resampled[24].toFixed(2)} to ${resampled[975].toFixed(2)})`,
      "AUC by question": auc?.toFixed(3) ?? "",
    };
  });
}
