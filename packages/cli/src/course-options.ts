import type { JobOptions } from "@lp/core";
import type { Course } from "@lp/state-encoder";
import type { Command } from "commander";
import type { LogFlags } from "./log-options.ts";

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

export async function loadCourse(flags: CourseFlags & LogFlags, job: JobOptions): Promise<Course> {
  const { catalog, prerequisites, decimal, skillSeparator, missing, encoding } = flags;
  if (catalog === undefined && prerequisites === undefined) return {};
  const { readCatalog, readPrerequisites } = await import("@lp/io");
  // They are taken to be saved in the same way as the log.
  const options = { decimal, skillSeparator, missing, encoding, ...job };
  return {
    catalog: catalog === undefined ? undefined : await readCatalog(catalog, options),
    prerequisites:
      prerequisites === undefined ? undefined : await readPrerequisites(prerequisites, options),
  };
}
