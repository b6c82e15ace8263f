import { type ProblemName, problemNames } from "@lp/simulator";
import type { Job, Update } from "./messages.ts";

function element<Kind extends HTMLElement = HTMLInputElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const save = element<HTMLAnchorElement>("save");
let worker: Worker | undefined;

/** Each job gets a new worker, so that ending one frees all that it held. */
function start(source: Job["source"]): void {
  finish("Starting");
  for (const id of ["device", "error", "curves", "truth"]) element(id).replaceChildren();
  element("result").hidden = true;
  element("running").hidden = false;
  element("inputs").disabled = true;
  element("progress").removeAttribute("value");

  worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Update>): void => show(data);
  worker.onerror = ({ message }): void =>
    show({ kind: "error", message: message ?? "The worker did not start. Reload the page." });
  const steps = element("steps").value;
  worker.postMessage({
    source,
    backend: element("backend").value as Job["backend"],
    steps: steps === "" ? undefined : Number(steps),
  } satisfies Job);
}

function finish(status: string): void {
  worker?.terminate();
  element("status").textContent = status;
  element("running").hidden = true;
  element("inputs").disabled = false;
}

function show(update: Update): void {
  switch (update.kind) {
    case "device":
      element("device").textContent = `Computed on ${update.description}.`;
      break;
    case "progress": {
      const { stage, done, total } = update.progress;
      element("status").textContent = stage;
      element<HTMLProgressElement>("progress").value = total > 0 ? done / total : 0;
      break;
    }
    case "curves":
      element("curves").innerHTML = update.curves;
      break;
    case "done":
      finish(`Verdict: ${update.verdict}`);
      element("truth").textContent = update.truth ?? "";
      element<HTMLIFrameElement>("report").srcdoc = update.report;
      URL.revokeObjectURL(save.href);
      save.href = URL.createObjectURL(new Blob([update.report], { type: "text/html" }));
      element("result").hidden = false;
      break;
    case "error":
      finish("");
      element("error").textContent = update.message;
  }
}

const usual: ProblemName = "ladder";
element("problem").append(
  ...problemNames.map((name) => new Option(name, name, false, name === usual)),
);
element("simulate").onclick = (): void => start(element("problem").value as ProblemName);
element("stop").onclick = (): void => finish("Stopped");
element("file").onchange = (): void => {
  const file = element("file").files?.[0];
  if (file) start(file);
  element("file").value = ""; // So that the same file, once mended, can be chosen again.
};
// The whole page takes a drop: the browser would otherwise leave it to open the file.
document.ondragover = (event): void => event.preventDefault();
document.ondrop = (event): void => {
  event.preventDefault();
  const [file, ...others] = event.dataTransfer?.files ?? [];
  if (others.length > 0) element("error").textContent = "Drop one file at a time.";
  else if (file) start(file);
};
