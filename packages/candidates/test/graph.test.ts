import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildGraph, listAt } from "../src/index.ts";

const links = (...pairs) => pairs.map(([prerequisite, skill]) => ({ prerequisite, skill }));

test("self-loops and repeats are dropped and counted", () => {
  const graph = buildGraph(links("ab", "ab", "bb", "bc", "ac"));
  expect(graph).toMatchObject({ skills: ["a", "b", "c"], selfLoops: 1, duplicates: 1 });
  expect([...graph.depth]).toEqual([0, 1, 2]);
});

test("a cycle is shown in the direction of its links, without what leads to or from it", () => {
  expect(() => buildGraph(links("zy", "xa", "ab", "bc", "ca", "cz"))).toThrow(
    'cycle: "c" → "a" → "b" → "c". No learner',
  );
});

test("a very long chain loads, and closed into a cycle gives a short message", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => [`${index}`, `${index + 1}`]);
  expect(buildGraph(links(...chain)).depth.at(-1)).toBe(20_000);
  expect(() => buildGraph(links(...chain, ["20000", "0"]))).toThrow(/^.{1,400}$/);
});

test("a link with a missing end names its row and column", () => {
  expect(() => buildGraph(links("ab", ["b", ""]), { file: "g.csv" })).toThrow(
    'g.csv, row 2, column "skill"',
  );
});

test("any links give an order that respects them, or a cycle made of them", () => {
  const name = fc.constantFrom("a", "b", "c", "d", "e", "__proto__");
  fc.assert(
    fc.property(fc.array(fc.tuple(name, name), { maxLength: 8 }), (pairs) => {
      let graph: ReturnType<typeof buildGraph>;
      try {
        graph = buildGraph(links(...pairs));
      } catch (error) {
        const cycle = [...error.message.matchAll(/"(\w+)"/g)].map((match) => match[1]);
        expect(cycle.at(-1)).toBe(cycle[0]);
        for (let at = 1; at < cycle.length; at++) {
          expect(pairs).toContainEqual([cycle[at - 1], cycle[at]]);
        }
        return;
      }
      for (const [place, skill] of graph.order.entries()) {
        for (const before of listAt(graph.prerequisites, skill)) {
          expect(graph.order.indexOf(before)).toBeLessThan(place);
        }
      }
    }),
  );
});

describe.skipIf(!process.env.LP_DATA)("published graphs", () => {
  function load(name) {
    const rows = readFileSync(`${process.env.LP_DATA}/graphs/${name}.csv`, "utf8").trim();
    const pairs = rows.split(/\r?\n/).map((row) => row.split(",").slice(-2));
    return buildGraph(links(...pairs.slice(1)));
  }

  test("Junyi loads without its two self-loops", () => {
    const graph = load("junyi");
    expect([graph.prerequisites.values.length, graph.selfLoops]).toEqual([738, 2]);
  });

  test("precalculus loads whole", () => {
    expect(load("precalculus").prerequisites.values).toHaveLength(699);
  });

  test("DBE-KT22's related skills are refused", () => {
    expect(() => load("dbe-kt22-symmetric")).toThrow(/cycle: .* both ways/);
  });
});
