import * as Plot from "@observablehq/plot";
import { chart, fullWidth } from "../chart.ts";
import { shorten } from "../format.ts";
import type { Content } from "../html.ts";
import { colors } from "../page.ts";
import type { PathPlan, SkillProgress } from "./data.ts";
import { drawGraph, longestName, neighbourhood } from "./graph.ts";
import {
  canvas,
  change,
  edges,
  fill,
  type Graph,
  legend,
  lettering,
  outline,
  type Visits,
} from "./skill-boxes.ts";

const mostInGraph = 30;

/** The path's skills among their neighbours. With no link between them, it gives nothing. */
export function pathOnGraph(plan: PathPlan, steps: Visits, graph: Graph): Content {
  const progress = new Map(plan.skills.map((skill) => [skill.skill, skill]));
  const near = neighbourhood([...steps.keys()], graph.prerequisites, mostInGraph);
  const skills = near.filter((skill) => progress.has(skill));
  const drawing = skills.length > 1 && drawGraph(skills, graph.prerequisites, fullWidth);
  if (!drawing || drawing.arrows.length === 0) return undefined;
  const { box } = drawing;
  const boxes = drawing.boxes.map((at) => ({
    ...at,
    ...(progress.get(at.skill) as SkillProgress),
  }));
  const visited = boxes.filter(({ skill }) => steps.has(skill));
  const corners = { ...edges(box.width, box.height), rx: 6 };
  const arrows = drawing.arrows.flatMap((points, arrow) => points.map((at) => ({ ...at, arrow })));
  const left = Math.max(0, (fullWidth - drawing.width) / 2);
  return chart(
    {
      title: "The path on the skill graph",
      note: "Arrows lead from a prerequisite to what it unlocks. Numbers in orange are the path’s steps, and the shade is mastery now.",
      legend,
    },
    {
      ...canvas(drawing.width + 2 * left, drawing.height),
      x: { axis: null, domain: [-left, drawing.width + left] },
      marks: [
        Plot.line(arrows, {
          x: "x",
          y: "y",
          z: "arrow",
          curve: "basis",
          stroke: colors.neutral,
          strokeWidth: 1.3,
          markerEnd: "arrow",
        }),
        Plot.rect(boxes, { ...corners, fill, stroke: "#c5ccd8", title: "skill" }),
        Plot.rect(visited, { ...corners, ...outline }),
        Plot.text(boxes, {
          ...lettering,
          dy: -6,
          text: ({ skill }) => shorten(skill, longestName),
        }),
        Plot.text(boxes, { ...lettering, dy: 9, text: (skill) => change(skill, steps) }),
        Plot.text(visited, {
          x: corners.x1,
          y: corners.y1,
          text: ({ skill }) => shorten(steps.get(skill)?.join(", ") ?? "", 14),
          textAnchor: "start",
          dx: 4,
          dy: -8,
          fontWeight: 700,
          fill: colors.warning,
          stroke: "#fff",
          strokeWidth: 3,
        }),
      ],
    },
  );
}
