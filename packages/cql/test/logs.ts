/** A log from episodes of `[state, action, reward, mask?]` steps. States become one-hot. */
export function logOf(episodes, { actions = 2, states = 2, cutOff = () => false } = {}) {
  const steps = episodes.flat();
  let offset = 0;
  return {
    actions: Array.from({ length: actions }, (_, action) => String(action)),
    learners: episodes.map((_, learner) => `u${learner}`),
    episodeLearner: Int32Array.from(episodes.keys()),
    episodeOffsets: Int32Array.of(
      0,
      ...episodes.map(({ length }) => {
        offset += length;
        return offset;
      }),
    ),
    terminal: Uint8Array.from(episodes, (episode) => (cutOff(episode) ? 0 : 1)),
    action: Int32Array.from(steps, (step) => step[1]),
    reward: Float64Array.from(steps, (step) => step[2]),
    stateSize: states,
    state: oneHot(
      steps.map((step) => step[0]),
      states,
    ).state,
    mask: steps[0]?.[3] && Uint8Array.from(steps.flatMap((step) => step[3])),
  };
}

export function oneHot(indices, states = 2) {
  const state = new Float32Array(indices.length * states);
  for (const [row, index] of indices.entries()) state[row * states + index] = 1;
  return { rows: indices.length, state };
}

export const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));
