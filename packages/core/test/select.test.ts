import { selectEpisodes } from "@lp/core";
import fc from "fast-check";
import { expect, test } from "vitest";

test("selected episodes keep their steps, states and learners", () => {
  const episode = fc.record({ length: fc.integer({ min: 1, max: 4 }), keep: fc.boolean() });
  fc.assert(
    fc.property(fc.array(episode), (episodes) => {
      const owner = episodes.flatMap(({ length }, index) => Array(length).fill(index));
      const log = {
        actions: ["a"],
        learners: episodes.map((_, index) => `u${index}`),
        episodeLearner: Int32Array.from(episodes.keys()),
        episodeOffsets: Int32Array.of(...episodes.map((_, e) => owner.indexOf(e)), owner.length),
        terminal: new Uint8Array(episodes.length),
        action: new Int32Array(owner.length),
        reward: Float64Array.from(owner),
        stateSize: 2,
        state: Float32Array.from(owner.flatMap((e) => [e, -e - 1])),
      };
      const selected = selectEpisodes(log, (e) => episodes[e].keep);
      const kept = owner.filter((e) => episodes[e].keep);
      expect([...selected.reward]).toEqual(kept);
      expect([...selected.state]).toEqual(kept.flatMap((e) => [e, -e - 1]));
      expect([...selected.episodeLearner]).toEqual([...new Set(kept)]);
      expect(selected.episodeOffsets.at(-1)).toBe(kept.length);
    }),
  );
});
