import { isLpError } from "@lp/core";

const isAFile = "this is a file, or lies inside one, where a folder is needed. Check the path";

/** The failures of system calls that users meet, in their terms. */
const explanations: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  EISDIR: "this is a folder, where a file is needed. Check the path",
  ENOTDIR: isAFile,
  EEXIST: isAFile,
  EACCES: "permission is denied. Check who may read and write it",
  ENOSPC: "the disk is full. Free some space; temporary files go in TMPDIR",
};

/** What to tell the user about an error that is theirs to mend. Any other is a fault of ours. */
export function describeMistake(error: unknown): string | undefined {
  if (isLpError(error)) return error.message;
  if (!(error instanceof Error && "syscall" in error)) return undefined;
  const { code = "", path, message } = error as NodeJS.ErrnoException;
  return path !== undefined && code in explanations
    ? `${path || '""'}: ${explanations[code]}.`
    : message;
}

/** Makes a failed read name its file, which Node leaves out once the file is open. */
export function naming(path: string): (error: Error) => never {
  return (error) => {
    throw Object.assign(error, { path });
  };
}
