// Shares a command's tasks among threads. Whoever is free takes the next, so a thread that the
// system has paused holds up at most one task. Tasks write apart, so their order changes nothing.
import { runTask, taskCount } from "./dispatch";

export { useScratch } from "./scratch";

// Shared words, in the first kilobyte of memory; the busy ones have a cache line each.
/** The tasks that nobody has taken: the first in the low half, and the end in the high half. */
const untaken: usize = 64;
const current: usize = 68;
const unfinished: usize = 128;
const leaderAsleep: usize = 192;
const workersAsleep: usize = 196;
const workersAllowed: usize = 200;
const workerTasks: usize = 256;
const failed: usize = 260;

/** About 50 µs: longer than most gaps within a step, and too short to cost an idle process anything. */
const patience = 100_000;
const mostTasks: u32 = 0xffff;

function isEmpty(range: u32): bool {
  return (range & mostTasks) === range >> 16;
}

/** The leader takes from the front and workers from the back, so data tends to stay with one core. */
function takeTask(fromFront: bool): i32 {
  let range = atomic.load<u32>(untaken);
  while (!isEmpty(range)) {
    const seen = atomic.cmpxchg<u32>(untaken, range, fromFront ? range + 1 : range - 0x10000);
    if (seen === range) return fromFront ? range & mostTasks : (range >> 16) - 1;
    range = seen;
  }
  return -1;
}

function finishTask(): void {
  if (atomic.sub<i32>(unfinished, 1) === 1 && atomic.load<i32>(leaderAsleep))
    atomic.notify(unfinished, 1);
}

/** Runs a command to its end. Returns false if a worker has failed. */
export function run(command: usize): bool {
  const tasks = u32(abs(taskCount(command)));
  if (taskCount(command) < 2 || tasks > mostTasks || load<i32>(workersAllowed) === 0) {
    for (let task: u32 = 0; task < tasks; task++) runTask(command, task);
    return true;
  }
  store<usize>(current, command);
  atomic.store<u32>(unfinished, tasks);
  atomic.store<u32>(untaken, tasks << 16);
  if (atomic.load<i32>(workersAsleep) > 0) atomic.notify(untaken, tasks - 1);
  for (let task = takeTask(true); task >= 0; task = takeTask(true)) {
    runTask(command, task);
    finishTask();
  }
  for (
    let spins = 0, left = atomic.load<i32>(unfinished);
    left > 0;
    left = atomic.load<i32>(unfinished)
  ) {
    if (++spins < 2 * patience) continue;
    atomic.store<i32>(leaderAsleep, 1);
    atomic.wait<i32>(unfinished, left, -1);
    atomic.store<i32>(leaderAsleep, 0);
  }
  return !atomic.load<i32>(failed);
}

/** A worker's whole life. Workers are numbered from 0. */
export function serve(worker: i32): void {
  for (let spins = 0; ; spins++) {
    const allowed = atomic.load<i32>(workersAllowed);
    const range = atomic.load<u32>(untaken);
    if (worker >= allowed) atomic.wait<i32>(workersAllowed, allowed, -1);
    else if (!isEmpty(range)) {
      const task = takeTask(false);
      if (task < 0) continue;
      runTask(load<usize>(current), task);
      atomic.add<u32>(workerTasks, 1);
      finishTask();
      spins = 0;
    } else if (spins >= patience) {
      atomic.add<i32>(workersAsleep, 1);
      atomic.wait<i32>(untaken, range, -1);
      atomic.sub<i32>(workersAsleep, 1);
      spins = 0;
    }
  }
}

/** Called by a worker whose task threw, so that the leader does not wait for ever. */
export function abandon(): void {
  atomic.store<i32>(failed, 1);
  finishTask();
}

export function allowWorkers(count: i32): void {
  atomic.store<i32>(workersAllowed, count);
  atomic.notify(workersAllowed, -1);
}

export function tasksByWorkers(): u32 {
  return atomic.load<u32>(workerTasks);
}
