import { graphlib, layout } from "@dagrejs/dagre";
import type { Prerequisite } from "@lp/core";

interface Point {
  x: number;
  y: number;
}

interface Drawing {
  width: number;
  height: number;
  box: { width: number; height: number };
  /** Each box's centre. */
  boxes: (Point & { skill: string })[];
  arrows: Point[][];
}

/** The most letters of a skill's name that a box holds. */
export const longestName = 28;

/** `focus`, and then the skills nearest to it in the graph, up to `most` in all. */
export function neighbourhood(
  focus: readonly string[],
  links: readonly Prerequisite[],
  most: number,
): string[] {
  const found = new Set(focus.slice(0, most));
  for (let ring = 0; ring < 2; ring++) {
    const inner = new Set(found);
    for (const { prerequisite, skill } of links) {
      if (found.size < most && inner.has(skill)) found.add(prerequisite);
      if (found.size < most && inner.has(prerequisite)) found.add(skill);
    }
  }
  return [...found];
}

/** Lays `skills` out in layers: downward or, if that is too wide and this is narrower, rightward. */
export function drawGraph(
  skills: readonly string[],
  links: readonly Prerequisite[],
  pageWidth: number,
): Drawing {
  // dagre keeps nodes as an object's keys, so it is given numbers in place of users' names.
  const keys = new Map(skills.map((skill, index) => [skill, `n${index}`]));
  const letters = Math.min(longestName, Math.max(...skills.map((skill) => skill.length)));
  const box = { width: Math.max(110, 16 + 6.6 * letters), height: 38 };
  function arrange(rankdir: "TB" | "LR"): Drawing {
    const graph = new graphlib.Graph();
    graph.setGraph({ rankdir, nodesep: 18, edgesep: 6, ranksep: 48, marginx: 12, marginy: 18 });
    for (const key of keys.values()) graph.setNode(key, { ...box });
    for (const { prerequisite, skill } of links) {
      const [from, to] = [keys.get(prerequisite), keys.get(skill)];
      if (from && to) graph.setEdge(from, to, {});
    }
    layout(graph);
    const { width, height } = graph.graph();
    // dagre aims at the boxes' centres, which sends shallow arrows behind their neighbours.
    const port = (key: string, side: number, clearance = 0): Point => {
      const { x, y } = graph.node(key);
      return rankdir === "TB"
        ? { x, y: y + side * (box.height / 2 + clearance) }
        : { x: x + side * (box.width / 2 + clearance), y };
    };
    return {
      width,
      height,
      box,
      boxes: [...keys].map(([skill, key]) => ({
        skill,
        x: graph.node(key).x,
        y: graph.node(key).y,
      })),
      arrows: graph
        .edges()
        .map((edge) => [
          port(edge.v, 1),
          port(edge.v, 1, 14),
          ...graph.edge(edge).points.slice(2, -2),
          port(edge.w, -1, 20),
          port(edge.w, -1, 2),
        ]),
    };
  }
  const downward = arrange("TB");
  if (downward.width <= pageWidth) return downward;
  const rightward = arrange("LR");
  return rightward.width < downward.width ? rightward : downward;
}
