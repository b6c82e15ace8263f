import { type Content, type Html, html } from "./html.ts";

/** A part of the page, under a heading. */
export function section(title: string, ...body: Content[]): Html {
  return html`<section><h2>${title}</h2>${body}</section>\n`;
}

/** Its parts, run together as one paragraph. */
export function paragraph(...text: Content[]): Html {
  return html`<p>${text}</p>`;
}

/** Bullet points. With no items, it gives nothing. */
export function list(items: readonly Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** Folded away until it is asked for. */
export function details(summary: string, ...body: Content[]): Html {
  return html`<details><summary>${summary}</summary>${body}</details>`;
}

/** The page's main finding. `color` is one of `colors`. */
export function banner(
  { badge, headline, color }: { badge: string; headline: string; color: string },
  ...body: Content[]
): Html {
  return html`<section class="banner" style="--tone:${color}"><span class="badge">${badge}</span><h2>${headline}</h2>${body}</section>\n`;
}

/** A row of key figures. */
export function tiles(figures: readonly { label: string; value: string; note?: string }[]): Html {
  const items = figures.map(
    ({ label, value, note }) =>
      html`<div><dt>${label}</dt><dd>${value}${note && html`<small>${note}</small>`}</dd></div>`,
  );
  return html`<dl class="tiles">${items}</dl>`;
}

/** Half-width figures, side by side. */
export function panels(...figures: Content[]): Html {
  return html`<div class="panels">${figures}</div>`;
}

/**
 * `columns` maps each heading to its cell. The first column names the row. It and those listed in
 * `text` are set as prose, and the others as numbers.
 */
export function table<Row>(
  rows: readonly Row[],
  columns: Record<string, (row: Row, index: number) => Content>,
  text: readonly string[] = [],
): Html {
  const headings = Object.keys(columns);
  const kind = (heading: string): Content =>
    (heading === headings[0] || text.includes(heading)) && html` class="text"`;
  const head = headings.map((heading) => html`<th scope="col"${kind(heading)}>${heading}</th>`);
  const body = rows.map((row, index) => {
    const cells = headings.map((heading, column) =>
      column === 0
        ? html`<th scope="row" class="text">${columns[heading](row, index)}</th>`
        : html`<td${kind(heading)}>${columns[heading](row, index)}</td>`,
    );
    return html`<tr>${cells}</tr>\n`;
  });
  return html`<div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}
