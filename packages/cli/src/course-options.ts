import type { JobOptions } from "@lp/core";
import type { Course } from "@lp/state-encoder";
import type { Command } from "commander";
import { companionOptions, type LogFlags } from "./log-options.ts";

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
  const { readCatalog, readPrerequisites } = await import("@lp/io");
  const options = companionOptions(flags, job);
  const { catalog, prerequisites } = flags;
  return {
    catalog: catalog === undefined ? undefined : await readCatalog(catalog, options),
    prerequisites:
      prerequisites === undefined ? undefined : await readPrerequisites(prerequisites, options),
  };
}
