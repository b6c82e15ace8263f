import { assign, type Parameters, stopGradient, tf } from "@lp/tensor";
import { type Block, compileGroups, type EventBlocks, type Tensors } from "./batch.ts";
import { sigmoid } from "./knowledge/dynamics.ts";
import { type Chunk, chunkCount, chunksOf, type Piece } from "./lanes.ts";
import { advance, answerLogits, carriedSize, type Weights } from "./network.ts";
import type { Architecture } from "./settings.ts";
import type { Step, Vocabulary } from "./steps.ts";

export interface Network {
  architecture: Architecture;
  vocabulary: Vocabulary;
  parameters: Parameters;
}

/** Keeps each lane's last window on the device between chunks. No gradient crosses it. */
export class Carry {
  private readonly earlier: tf.Variable;

  constructor(
    private readonly architecture: Architecture,
    lanes: number,
  ) {
    const shape = [lanes, architecture.window, carriedSize(architecture)];
    this.earlier = tf.tidy(() => tf.variable(tf.zeros(shape), false));
  }

  read(
    weights: Weights,
    events: Tensors<EventBlocks>,
    { seen }: Tensors<{ seen: Block }>,
  ): ReturnType<typeof advance> {
    return advance(weights, this.architecture, events, this.earlier, seen);
  }

  /** Call it once the chunk's gradient has been taken, since that reads the old window. */
  keep(carried: tf.Tensor): void {
    assign(this.earlier, stopGradient(carried));
  }

  dispose(): void {
    this.earlier.dispose();
  }
}

/** Predicts whole sequences at once, and calls `visit` with each answer's probability. */
export async function predictPieces(
  { architecture, vocabulary, parameters }: Network,
  pieces: readonly Piece[],
  visit: (step: Step, probability: number) => void,
): Promise<void> {
  const { window } = architecture;
  const longestFirst = pieces
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return;
  const lanes = Math.min(
    64,
    Math.ceil(chunkCount(pieces, window) / chunkCount([longestFirst[0]], window)),
  );
  const carry = new Carry(architecture, lanes);
  const program = compileGroups<Chunk["blocks"], "logits">((events, next, earlier) => {
    const weights = parameters.tensors();
    const { states, carried } = carry.read(weights, events, earlier);
    carry.keep(carried);
    return { logits: answerLogits(weights, states, next).full };
  });
  try {
    for (const { blocks, next } of chunksOf(longestFirst.values(), vocabulary, lanes, window)) {
      const { logits } = await program.read(...blocks);
      next.forEach((step, at) => {
        if (step && !Number.isNaN(step.outcome)) visit(step, sigmoid(logits[at]));
      });
    }
  } finally {
    program.dispose();
    carry.dispose();
  }
}
