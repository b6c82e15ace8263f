import * as Plot from "@observablehq/plot";
import { details, paragraph, section, table } from "../blocks.ts";
import { chart, fullWidth } from "../chart.ts";
import { count, counted, percent, shorten } from "../format.ts";
import type { Content } from "../html.ts";
import { colors } from "../page.ts";
import type { PathPlan, PathsReportData, SkillProgress } from "./data.ts";
import { drawGraph, longestName, neighbourhood } from "./graph.ts";

type Graph = PathsReportData["graph"];

const mostInGraph = 30;
const mostLabelled = 120;
const mostInMap = 2000;
const shades = ["#f4f7fb", "#d6e4f7", "#a9c7ee", "#74a4e2", colors.accent];

const shadeOf = (mastery: number): number => Math.max(0, Math.min(4, Math.floor(5 * mastery)));
const fill = ({ mastery }: SkillProgress): string => shades[shadeOf(mastery)];
const ink = ({ mastery }: SkillProgress): string => (shadeOf(mastery) === 4 ? "#fff" : colors.ink);
const whole = (share: number): string => `${Math.round(100 * share)}%`;

const legend = [
  ...shades.map((color, shade) => ({ label: `${20 * shade}–${20 * shade + 20}%`, color })),
  { label: "On the path (outlined)", color: colors.warning },
];

const endings: Record<PathPlan["status"], string> = {
  learning: "",
  complete: " The goal is then met.",
  blocked: " No further item is open to this learner.",
};

/** One learner's path: its steps with reasons, its place in the graph, and their mastery map. */
export function planSection(title: string, plan: PathPlan, graph: Graph): Content {
  const steps = new Map<string, number[]>();
  plan.steps.forEach(({ skills }, index) => {
    for (const skill of skills) steps.set(skill, [...(steps.get(skill) ?? []), index + 1]);
  });
  const goal = plan.goal.length > 0 ? plan.goal.join(", ") : "every skill";
  return section(
    title,
    paragraph(
      `With ${counted(plan.events, "event")} known and a goal of ${goal}, the path has ${counted(plan.steps.length, "step")} if each goes as expected.${endings[plan.status]}`,
    ),
    pathOnGraph(plan, steps, graph),
    plan.steps.length > 0 &&
      table(
        plan.steps,
        {
          Step: (_, index) => index + 1,
          Item: (step) => step.title ?? step.item,
          Why: (step) => step.reason,
          "Expected score": (step) => whole(step.success),
          Mastery: (step) => `${whole(step.mastery)} → ${whole(step.expectedMastery)}`,
        },
        ["Item", "Why"],
      ),
    masteryMap(plan, steps, graph),
  );
}

function pathOnGraph(plan: PathPlan, steps: Map<string, number[]>, graph: Graph): Content {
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
  const corners = {
    x1: ({ x }: { x: number }): number => x - box.width / 2,
    x2: ({ x }: { x: number }): number => x + box.width / 2,
    y1: ({ y }: { y: number }): number => y - box.height / 2,
    y2: ({ y }: { y: number }): number => y + box.height / 2,
    rx: 6,
  };
  const arrows = drawing.arrows.flatMap((points, arrow) => points.map((at) => ({ ...at, arrow })));
  const at = { x: "x", y: "y", pointerEvents: "none", fill: ink };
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
        Plot.rect(visited, { ...corners, stroke: colors.warning, strokeWidth: 2.5 }),
        Plot.text(boxes, {
          ...at,
          dy: -6,
          fontSize: 11,
          text: ({ skill }) => shorten(skill, longestName),
        }),
        Plot.text(boxes, { ...at, dy: 9, fontSize: 11, text: (skill) => change(skill, steps) }),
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

function change(progress: SkillProgress, steps: Map<string, number[]>): string {
  const { skill, mastery, expectedMastery } = progress;
  return steps.has(skill) ? `${whole(mastery)} → ${whole(expectedMastery)}` : whole(mastery);
}

function masteryMap(plan: PathPlan, steps: Map<string, number[]>, graph: Graph): Content {
  if (plan.skills.length === 0) return undefined;
  const skills = plan.skills.slice(0, mostInMap);
  const isLabelled = skills.length <= mostLabelled;
  const [columns, rowHeight] = isLabelled ? [8, 34] : [50, fullWidth / 50];
  const cells = skills.map((skill, index) => ({
    ...skill,
    x: ((index % columns) + 0.5) * (fullWidth / columns),
    y: (Math.floor(index / columns) + 0.5) * rowHeight,
  }));
  const corners = {
    x1: ({ x }: { x: number }): number => x - fullWidth / columns / 2,
    x2: ({ x }: { x: number }): number => x + fullWidth / columns / 2,
    y1: ({ y }: { y: number }): number => y - rowHeight / 2,
    y2: ({ y }: { y: number }): number => y + rowHeight / 2,
    inset: 1.5,
    rx: 3,
  };
  const text = { x: "x", y: "y", pointerEvents: "none", fill: ink, fontSize: 11 };
  const mastered = plan.skills.filter(({ mastery }) => mastery >= graph.masteredAt).length;
  const unseen = plan.skills.filter(({ answers }) => answers === 0).length;
  const notes = [
    `${count(mastered)} of ${counted(plan.skills.length, "skill")} at ${percent(graph.masteredAt)} or more.`,
    unseen > 0 &&
      `For ${count(unseen)} with no answers yet, mastery is inferred${isLabelled ? " (~)" : ""}.`,
    graph.prerequisites.length > 0 && "Prerequisites come first.",
    skills.length < plan.skills.length && `The first ${count(mostInMap)} are shown.`,
  ];
  return [
    chart(
      { title: "Mastery map", note: notes.filter(Boolean).join(" "), legend },
      {
        ...canvas(fullWidth, Math.ceil(skills.length / columns) * rowHeight),
        marks: [
          Plot.rect(cells, { ...corners, fill, title: "skill" }),
          Plot.rect(
            cells.filter(({ skill }) => steps.has(skill)),
            { ...corners, stroke: colors.warning, strokeWidth: 2.5 },
          ),
          isLabelled
            ? [
                Plot.text(cells, { ...text, dy: -6, text: ({ skill }) => shorten(skill, 15) }),
                Plot.text(cells, {
                  ...text,
                  dy: 7,
                  text: (skill) => (skill.answers === 0 ? "~" : "") + change(skill, steps),
                }),
              ]
            : null,
        ],
      },
    ),
    details(
      "As a table",
      table(skills, {
        Skill: ({ skill }) => skill,
        Answers: ({ answers }) => count(answers),
        "Mastery now": ({ mastery }) => whole(mastery),
        "After the path": ({ expectedMastery }) => whole(expectedMastery),
      }),
    ),
  ];
}

/** A plot whose coordinates are pixels from its top left. */
function canvas(width: number, height: number): Plot.PlotOptions {
  return {
    width,
    height,
    marginLeft: 0,
    marginBottom: 0,
    margin: 0,
    color: { type: "identity" },
    x: { axis: null, domain: [0, width] },
    y: { axis: null, domain: [height, 0] },
  };
}
