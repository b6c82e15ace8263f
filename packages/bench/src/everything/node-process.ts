/** `node-process.ts SHAPE FOLDER FEATURE…`: the library's timings, from a process that has done nothing else. */
import { join } from "node:path";
import { readLog } from "@lp/io";
import { timeLibrary } from "./library.ts";
import { type ShapeName, shapes } from "./shapes.ts";

const [name, folder, ...only] = process.argv.slice(2);
const timings = await timeLibrary(shapes[name as ShapeName], only, {
  "read events": () => readLog(join(folder, "events.csv")),
  "read decisions": () => readLog(join(folder, "decisions.csv")),
});
console.log(JSON.stringify(timings));
