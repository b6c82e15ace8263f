import { tf } from "@lp/tensor";
import {
  type Block,
  type EventBlocks,
  emptyEvents,
  floats,
  packSeen,
  writeEvent,
} from "./blocks.ts";
import type { Memory } from "./memory.ts";
import { advance, carriedSize, masteryShift, type Network } from "./network.ts";
import { compileGroups, type Program } from "./program.ts";

/** `earlier` and `seen` are as for {@link advance}; `last` is 1 at each lane's last real step. */
type Inputs = [events: EventBlocks, Record<"earlier" | "seen" | "last", Block>];
type Output = "carried" | "state" | "shift";

const maxLanes = 64;
/** Each new shape is compiled anew, so a chunk has this many steps, or else one. */
const longChunk = 16;

const isBehind = ({ pending }: Memory): boolean => pending.length > 0;

/** Brings memories up to date with their pending steps, many learners at a time. */
export class Reader {
  private readonly program: Program<Inputs, Output>;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly network: Network) {
    this.program = compileGroups<Inputs, Output>((events, { earlier, seen, last }) => {
      const weights = network.parameters.tensors();
      const { states, carried } = advance(weights, network.architecture, events, earlier, seen);
      const state = tf.squeeze(tf.matMul(last, states), [1]);
      return { carried, state, shift: masteryShift(weights, state) };
    });
  }

  /** Calls take turns, so that two which share a memory never read the same step twice. */
  catchUp(memories: readonly Memory[]): Promise<void> {
    const turn = this.queue.then(async () => {
      let behind = [...new Set(memories)].filter(isBehind);
      while (behind.length > 0) {
        behind.sort((a, b) => b.pending.length - a.pending.length);
        for (let at = 0; at < behind.length; at += maxLanes) {
          await this.read(behind.slice(at, at + maxLanes));
        }
        behind = behind.filter(isBehind);
      }
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  dispose(): void {
    this.program.dispose();
  }

  private async read(memories: readonly Memory[]): Promise<void> {
    const { architecture, vocabulary } = this.network;
    const { window, stateSize } = architecture;
    const width = carriedSize(architecture);
    const lanes = 2 ** Math.ceil(Math.log2(memories.length));
    const steps = memories[0].pending.length > 2 ? longChunk : 1;
    const counts = memories.map(({ pending }) => Math.min(steps, pending.length));
    const [earlier, last] = [floats(lanes, window, width), floats(lanes, 1, steps)];
    const events = emptyEvents(vocabulary, [lanes, steps]);
    memories.forEach(({ carried, pending }, lane) => {
      earlier.values.set(carried, lane * window * width);
      last.values[lane * steps + counts[lane] - 1] = 1;
      for (let at = 0; at < counts[lane]; at++) {
        const step = pending[at];
        if (step) writeEvent(events, lane * steps + at, step);
      }
    });
    const seen = packSeen(
      Array.from({ length: lanes }, (_, lane) => memories[lane]?.steps ?? 0),
      window,
    );
    const result = await this.program.read(events, { earlier, seen, last });

    memories.forEach((memory, lane) => {
      const fresh = Math.min(counts[lane], window) * width;
      const end = (lane * steps + counts[lane]) * width;
      const carried = new Float32Array(window * width);
      carried.set(memory.carried.subarray(fresh));
      carried.set(result.carried.subarray(end - fresh, end), carried.length - fresh);
      memory.carried = carried;
      memory.state = result.state.slice(lane * stateSize, (lane + 1) * stateSize);
      memory.shift = result.shift.slice(lane * vocabulary.skills, (lane + 1) * vocabulary.skills);
      memory.steps += counts[lane];
      memory.pending.splice(0, counts[lane]);
    });
  }
}
