/** A scripted learner, who gets every fourth question wrong, uses the page as a browser would. */
import { startTutor } from "./app.ts";
import { questions } from "./course.ts";

const { url, recommender, close } = await startTutor({ store: ":memory:", port: 0, seed: 1 });
let cookie = "learner=demo";
for (let turn = 1; turn <= 16; turn++) {
  const page = await (await fetch(url, { headers: { cookie } })).text();
  const decisionId = /name="decision" value="(\w+)"/.exec(page)?.[1] ?? "";
  const { item, reasons } = await recommender.decision(decisionId);
  const [{ title, answer, choices }] = questions.filter(({ id }) => id === item);
  const choice = turn % 4 > 0 ? answer : choices.filter((other) => other !== answer)[0];
  const body = new URLSearchParams({ decision: decisionId, choice });
  await fetch(url, { method: "POST", headers: { cookie }, body, redirect: "manual" });
  cookie = `learner=demo; answered=${decisionId}`;
  console.log(
    `${choice === answer ? "right" : "wrong"}  ${title.replace("___", `[${choice}]`)}\n       ${reasons.join(" ")}`,
  );
}
await close();
console.log("\nTo try it yourself: pnpm --filter example-tutor-app start");
