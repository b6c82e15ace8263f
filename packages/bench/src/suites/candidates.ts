/** Times candidate selection on generated catalogs, with and without prerequisites. */
import { buildCurriculum, selectCandidates } from "@lp/candidates";
import { Random } from "@lp/core";
import { time } from "../timing.ts";

const rows = [];
for (const [itemCount, skillCount] of [
  [420, 96],
  [100_000, 5_000],
]) {
  const random = Random.fromSeed(1);
  const items = Array.from({ length: itemCount }, (_, item) => ({
    id: `${item}`,
    skills: [`${item % skillCount}`, ...(item % 4 ? [] : [`${random.integer(skillCount)}`])],
    difficulty: random.uniform(),
    rating: 1 + 4 * random.uniform(),
  }));
  const links = Array.from({ length: 2 * (skillCount - 10) }, (_, link) => {
    const skill = 10 + (link >> 1);
    return { prerequisite: `${random.integer(skill)}`, skill: `${skill}` };
  });
  for (const graph of [links, []]) {
    const curriculum = buildCurriculum(items, graph);
    const mastery = Float32Array.from({ length: skillCount }, () => random.uniform());
    const exposures = new Map(Array.from({ length: 200 }, () => [random.integer(itemCount), 1]));
    const calls = Math.ceil(2e6 / itemCount);
    const perCall = async (goal?: number[], known: Float32Array = mastery): Promise<number> => {
      const total = await time(() => {
        for (let call = 0; call < calls; call++) {
          selectCandidates(curriculum, { mastery: known, exposures, goal });
        }
      }, 3);
      return Number((total / calls).toPrecision(2));
    };
    rows.push({
      items: itemCount,
      skills: skillCount,
      links: graph.length,
      "build, ms": Math.round(await time(() => buildCurriculum(items, graph), 1, 0)),
      "select, ms": await perCall(),
      "toward a goal, ms": await perCall([mastery.findLastIndex((value) => value < 0.5)]),
      "all mastered, ms": await perCall(undefined, new Float32Array(skillCount).fill(0.9)),
    });
  }
}
console.table(rows);
