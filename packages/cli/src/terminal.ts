import type { JobOptions, Progress } from "@lp/core";

const barWidth = 24;
const clearLine = "\r\u001b[2K";

/** Replaces control characters, so that a log's text cannot drive the terminal. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** A count with separators between its thousands. */
export function figure(count = 0): string {
  return count.toLocaleString("en-US");
}

/** Prints a command's result to standard output: as JSON, or as `describe` words it. */
export function print<Result>(
  result: Result,
  json: boolean | undefined,
  describe: (result: Result) => string,
): void {
  console.log(json ? JSON.stringify(result) : plain(describe(result)));
}

/**
 * Runs `job` with its progress and notices on standard error: a bar on a terminal, and one line
 * for each stage elsewhere.
 */
export async function withProgress<Result>(
  job: (options: JobOptions) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  const erase = stderr.isTTY ? clearLine : "";
  let shown = "";
  const onProgress = (progress: Progress): void => {
    const line = stderr.isTTY ? drawBar(progress) : `${progress.stage}\n`;
    if (line !== shown) stderr.write(erase + line);
    shown = line;
  };
  const onNotice = (message: string): void => {
    stderr.write(`${erase}Note: ${plain(message)}\n`);
  };
  try {
    return await job({ onProgress, onNotice });
  } finally {
    stderr.write(erase);
  }
}

function drawBar({ stage, done, total }: Progress): string {
  const share = total > 0 ? Math.min(1, done / total) : 0;
  const bar = "█".repeat(Math.round(share * barWidth)).padEnd(barWidth, "░");
  return `${bar} ${String(Math.floor(share * 100)).padStart(3)}%  ${stage}`;
}
