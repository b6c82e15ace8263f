import { percent } from "@lp/core";
import * as Plot from "@observablehq/plot";
import { details, table } from "../blocks.ts";
import { chart, fullWidth } from "../chart.ts";
import { count, counted, shorten } from "../format.ts";
import type { Content } from "../html.ts";
import type { PathPlan } from "./data.ts";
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

const mostLabelled = 120;
const mostInMap = 2000;

/** Every skill as a cell, shaded by the learner's mastery. */
export function masteryMap(plan: PathPlan, steps: Visits, graph: Graph): Content {
  if (plan.skills.length === 0) return undefined;
  const skills = plan.skills.slice(0, mostInMap);
  const isLabelled = skills.length <= mostLabelled;
  const [columns, rowHeight] = isLabelled ? [8, 34] : [50, fullWidth / 50];
  const cells = skills.map((skill, index) => ({
    ...skill,
    x: ((index % columns) + 0.5) * (fullWidth / columns),
    y: (Math.floor(index / columns) + 0.5) * rowHeight,
  }));
  const corners = { ...edges(fullWidth / columns, rowHeight), inset: 1.5, rx: 3 };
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
            { ...corners, ...outline },
          ),
          isLabelled
            ? [
                Plot.text(cells, { ...lettering, dy: -6, text: ({ skill }) => shorten(skill, 15) }),
                Plot.text(cells, {
                  ...lettering,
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
        "Mastery now": ({ mastery }) => percent(mastery),
        "After the path": ({ expectedMastery }) => percent(expectedMastery),
      }),
    ),
  ];
}
