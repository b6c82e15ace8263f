/** `pnpm bench path-latency`: one outcome in and the next recommendation out, among 420 resources. */
import { Random } from "@lp/core";
import { PathTutor, trainPaths } from "@lp/pipeline";
import { englishCourse, SimulatedLearner, simulateEvents } from "@lp/simulator";
import { useBackend } from "@lp/tensor";

await useBackend();
const course = englishCourse();
const { catalog, prerequisites } = course;
// The sizes are the defaults; how long the weights were trained makes no difference to the time.
const config = {
  judgeShare: 0,
  encoder: { maxSteps: 10, transitionSteps: 0 },
  ppo: { steps: 1024 },
};
const { model } = await trainPaths(simulateEvents(course, { learners: 200, sessions: 2 }), {
  catalog,
  prerequisites,
  config,
});
const tutor = await PathTutor.load(model);
const random = Random.fromSeed(1);
const times: number[] = [];
for (let number = 0; number < 110; number++) {
  const learner = SimulatedLearner.create(course, 1000 + number, 1);
  const memory = tutor.recall();
  let [{ chosen }] = await tutor.decide([{ memory }], random);
  for (let step = 0; step < 100 && chosen; step++) {
    const event = learner.respond(chosen);
    if (learner.left) learner.nextSession();
    const start = performance.now();
    tutor.observe(memory, event);
    [{ chosen }] = await tutor.decide([{ memory, time: learner.time }], random);
    if (number >= 10) times.push(performance.now() - start);
  }
}
tutor.dispose();
times.sort((a, b) => a - b);
const at = (share: number): string => `${times[Math.floor(share * times.length)].toFixed(3)} ms`;
console.table([
  { recommendations: times.length, median: at(0.5), p99: at(0.99), "p99.9": at(0.999) },
]);
