export { banner, details, list, panels, paragraph, section, table, tiles } from "./blocks.ts";
export {
  chart,
  type IntervalRow,
  intervalChart,
  type LineOptions,
  lineChart,
  type Series,
} from "./chart.ts";
export { count, decimal, percent, signed } from "./format.ts";
export { type Content, type Html, html } from "./html.ts";
export type * from "./offline/data.ts";
export { renderEvaluationReport, renderOfflineReport } from "./offline/render.ts";
export { colors, type PageOptions, page } from "./page.ts";
export type * from "./paths/data.ts";
export { renderPathsReport } from "./paths/render.ts";
