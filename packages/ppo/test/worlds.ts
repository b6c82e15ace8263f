import { Random } from "@lp/core";

/** Offers two to five fresh candidates, and pays the chosen one's feature times the state's sign. */
export function market({ scale = 1, length = 3 } = {}) {
  let random: Random;
  let seen: { state: number[]; candidates: number[] };
  let time = 0;
  const draw = () => {
    const candidates = Array.from(
      { length: 2 + random.integer(4) },
      () => 2 * random.uniform() - 1,
    );
    seen = { state: [random.integer(2) ? 1 : -1], candidates };
    return seen;
  };
  return {
    reset({ seed }) {
      random = Random.fromSeed(seed);
      time = 0;
      return draw();
    },
    step(action) {
      const reward = scale * seen.state[0] * seen.candidates[action];
      return { observation: draw(), reward, terminated: ++time === length, truncated: false };
    },
  };
}

/** Action 0 pays 0.2 and ends it; action 1, taken three times, pays 1. Action 2 is always masked. */
export function corridor() {
  let place = 0;
  const observe = () => ({ state: [place / 3], mask: [1, 1, 0] });
  return {
    reset() {
      place = 0;
      return observe();
    },
    step(action) {
      if (action === 2) throw new Error("A masked action was taken.");
      const terminated = action === 0 || ++place === 3;
      const reward = action === 0 ? 0.2 : Number(terminated);
      return { observation: observe(), reward, terminated, truncated: false };
    },
  };
}

export const many = (make, count = 8) => Array.from({ length: count }, () => make());
