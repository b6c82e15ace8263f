import { isLpError } from "@lp/core";
import { createProgram } from "./program.ts";
import { plain } from "./terminal.ts";

try {
  await createProgram().parseAsync();
} catch (error) {
  // A failed system call (no such folder, disk full, port taken) is the user's to mend too.
  const usersToMend = isLpError(error) || (error instanceof Error && "syscall" in error);
  if (!usersToMend) throw error;
  console.error(`lp: ${plain(error.message)}`);
  process.exitCode = 1;
}
