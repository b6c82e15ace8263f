import { percent } from "@lp/core";
import type * as Plot from "@observablehq/plot";
import { colors } from "../page.ts";
import type { PathsReportData, SkillProgress } from "./data.ts";

export type Graph = PathsReportData["graph"];
/** For each skill on a path, the steps that teach it, from 1. */
export type Visits = Map<string, number[]>;

const shades = ["#f4f7fb", "#d6e4f7", "#a9c7ee", "#74a4e2", colors.accent];
const shadeOf = (mastery: number): number => Math.max(0, Math.min(4, Math.floor(5 * mastery)));

export const fill = ({ mastery }: SkillProgress): string => shades[shadeOf(mastery)];
const ink = ({ mastery }: SkillProgress): string => (shadeOf(mastery) === 4 ? "#fff" : colors.ink);
/** For text inside a box. */
export const lettering = { x: "x", y: "y", pointerEvents: "none", fill: ink, fontSize: 11 };
export const outline = { stroke: colors.warning, strokeWidth: 2.5 };

export const legend = [
  ...shades.map((color, shade) => ({ label: `${20 * shade}–${20 * shade + 20}%`, color })),
  { label: "On the path (outlined)", color: colors.warning },
];

type Edge = (centre: { x: number; y: number }) => number;

/** The edges of boxes of one size, from their centres. */
export function edges(width: number, height: number): Record<"x1" | "x2" | "y1" | "y2", Edge> {
  return {
    x1: ({ x }) => x - width / 2,
    x2: ({ x }) => x + width / 2,
    y1: ({ y }) => y - height / 2,
    y2: ({ y }) => y + height / 2,
  };
}

/** Mastery now and, for a skill on the path, after it. */
export function change(progress: SkillProgress, steps: Visits): string {
  const { skill, mastery, expectedMastery } = progress;
  return steps.has(skill) ? `${percent(mastery)} → ${percent(expectedMastery)}` : percent(mastery);
}

/** A plot whose coordinates are pixels from its top left. */
export function canvas(width: number, height: number): Plot.PlotOptions {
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
