import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { shorten } from "./format.ts";
import { Html, html } from "./html.ts";

/** What stands above a chart. */
export interface Caption {
  title: string;
  /** How to read the chart. */
  note?: string;
  legend?: readonly { label: string; color: string }[];
  /** Half the page's width, for `panels`. */
  half?: boolean;
}

export const fullWidth = 880;
const halfWidth = 428;

/** Draws an Observable Plot as inline SVG, under its caption. */
export function chart({ title, note, legend, half }: Caption, options: Plot.PlotOptions): Html {
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document as unknown as Document,
    className: "plot",
    width: half ? halfWidth : fullWidth,
    height: half ? 220 : 280,
    marginLeft: 56,
    marginBottom: 42,
    style: { fontSize: "12px" },
    ...options,
  });
  svg.setAttribute("role", "img");
  const keys = legend?.map(
    ({ label, color }) => html`<span><i style="background:${color}"></i>${label}</span>`,
  );
  // The label goes through `html`, since linkedom does not escape ampersands in attributes.
  const labelled = html`<svg aria-label="${title}"${new Html(svg.outerHTML.slice("<svg".length))}`;
  return html`<figure${!half && html` class="wide"`}><figcaption><strong>${title}</strong>${note}</figcaption>${
    keys && html`<div class="legend">${keys}</div>`
  }<div class="scroll" tabindex="0">${labelled}</div></figure>\n`;
}

/** A numeric axis with its title under its middle. */
export function axis(label: string, options: Plot.ScaleOptions = {}): Plot.ScaleOptions {
  return { label, labelAnchor: "center", labelArrow: "none", ...options };
}

/** A horizontal axis of whole numbers, such as steps. */
export function stepAxis(label: string, half = false): Plot.ScaleOptions {
  const tickFormat = (step: number): string =>
    Number.isInteger(step) ? step.toLocaleString("en-US") : "";
  return axis(label, { ticks: half ? 4 : 10, tickFormat, tickSize: 0, tickPadding: 8, inset: 6 });
}

/** A vertical axis with one row for each label, in order. Labels may repeat. */
export function rowAxis(labels: readonly string[], half = false): Plot.PlotOptions {
  const short = labels.map((label) => shorten(label, half ? 20 : 36));
  return {
    height: 54 + 28 * labels.length,
    marginTop: 8,
    marginLeft: 20 + 7.2 * Math.max(4, ...short.map((label) => label.length)),
    y: {
      type: "band",
      label: null,
      domain: [...labels.keys()],
      tickSize: 0,
      tickFormat: (index: number) => short[index],
    },
  };
}
