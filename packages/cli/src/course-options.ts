import type { JobOptions } from "@lp/core";
import type { Course } from "@lp/state-encoder";
import type { Command } from "commander";
import type { LogFlags } from "./log-options.ts";
import { storedCourse } from "./store-log.ts";

/** What {@link withCourseOptions} adds to a command's options. */
export interface CourseFlags {
  catalog?: string;
  prerequisites?: string;
}

export function withCourseOptions(command: Command): Command {
  return command
    .option("--catalog <file>", "content_id, skills, and optionally difficulty, type and title")
    .option("--prerequisites <file>", "prerequisite, skill");
}

/** Reads the files that the flags name. With no catalog among them, a `log` that is a store has one. */
export async function loadCourse(
  flags: CourseFlags & LogFlags,
  job: JobOptions,
  log?: string,
): Promise<Course> {
  const { catalog, prerequisites, decimal, skillSeparator, missing, encoding } = flags;
  const stored = log !== undefined && catalog === undefined ? await storedCourse(log) : {};
  if (catalog === undefined && prerequisites === undefined) return stored;
  const { readCatalog, readPrerequisites } = await import("@lp/io");
  // They are taken to be saved in the same way as the log.
  const options = { decimal, skillSeparator, missing, encoding, ...job };
  return {
    catalog: catalog === undefined ? stored.catalog : await readCatalog(catalog, options),
    prerequisites:
      prerequisites === undefined ? undefined : await readPrerequisites(prerequisites, options),
  };
}
