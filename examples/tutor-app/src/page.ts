import type { Decision } from "@lp/serve";
import { html, raw } from "hono/html";
import type { Question } from "./course.ts";

export interface View {
  decision: Decision;
  question: Question;
  skills: readonly string[];
  goal?: string;
  last?: { question: Question; correct: boolean };
}

const styles = `
body{margin:0;background:#f6f7f9;color:#1d2433;font:17px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
main{max-width:880px;margin:auto;padding:24px 16px;display:grid;gap:16px;grid-template-columns:repeat(auto-fit,minmax(min(100%,360px),1fr))}
header,#question{grid-column:1/-1}
header{display:flex;flex-wrap:wrap;gap:8px;justify-content:space-between;align-items:center}
section{background:#fff;border:1px solid #e4e7ec;border-radius:12px;padding:20px 24px}
h1,h2{margin:0;font-size:1.1rem} #question h2{font-size:1.7rem;margin:12px 0 18px}
button,select{font:inherit;padding:4px 12px;border:1px solid #98a2b3;border-radius:8px;background:#fff;color:inherit;cursor:pointer}
#question button{margin:0 8px 8px 0;padding:10px 26px;border-color:#1a5fb4;color:#1a5fb4;font-weight:600}
#question button:hover{background:#1a5fb4;color:#fff}
[role=status]{margin:0} .right{color:#067647} .wrong{color:#b54708} small,.why{color:#566074} .why{margin:8px 0 0}
table{width:100%;margin-top:8px} th{text-align:left;font-weight:400} td:last-child{text-align:right;white-space:nowrap}
progress{width:100%;min-width:90px;accent-color:#1a5fb4} ol{margin:8px 0;padding-left:24px} li:first-child{font-weight:600}`;

/** The whole page. `html` escapes every value, so titles and ids stay text. */
export function practicePage({
  decision,
  question,
  skills,
  goal,
  last,
}: View): ReturnType<typeof html> {
  const mastery = new Map(decision.mastery?.map(({ skill, mastery }) => [skill, mastery]));
  const rows = skills.map((skill) => {
    const level = mastery.get(skill);
    return html`<tr><th scope="row">${skill}</th>
      <td><progress aria-label="${skill}" value="${level ?? 0}"></progress></td>
      <td>${level === undefined ? html`<small>later</small>` : level.toLocaleString("en", { style: "percent" })}</td></tr>`;
  });
  const feedback = last
    ? html`<strong class="${last.correct ? "right" : "wrong"}">${last.correct ? "Right." : "Not quite."}</strong>
        ${last.question.title.replace("___", () => last.question.answer)}`
    : "Choose the words that fill the gap.";
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>English practice</title><style>${raw(styles)}</style></head><body><main>
<header><h1>English practice</h1><form><label>Goal <select name="goal"><option value="">everything</option>
  ${skills.map((skill) => html`<option ${skill === goal ? "selected" : ""}>${skill}</option>`)}
</select></label> <button>Set</button></form></header>
<section id="question"><p role="status">${feedback}</p><h2>${question.title}</h2>
  <form method="post"><input type="hidden" name="decision" value="${decision.decisionId}">
  ${question.choices.map((choice) => html`<button name="choice" value="${choice}">${choice}</button>`)}</form>
  <p class="why">${decision.complete ? "You have met your goal, so this is for review. " : ""}${decision.reasons.join(" ")}</p></section>
<section id="mastery"><h2>Your mastery</h2><table>${rows}</table></section>
<section id="path"><h2>Your path</h2><ol>${decision.path?.map(({ title }) => html`<li>${title}</li>`)}</ol>
  <small>It changes with every answer.</small></section>
</main></body></html>`;
}
