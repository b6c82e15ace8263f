import { describeMistake } from "./mistakes.ts";
import { createProgram } from "./program.ts";
import { plain } from "./terminal.ts";

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit();
  fail(error);
  process.exit();
});

await createProgram().parseAsync().catch(fail);

function fail(error: unknown): void {
  const message = describeMistake(error);
  if (message === undefined) throw error;
  console.error(`lp: ${plain(message)}`);
  process.exitCode = 1;
}
