import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import GithubSlugger from "github-slugger";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../cli/src/program.ts";
import { pages, tokensOf } from "./manual.ts";
import { read, root } from "./workspace.ts";

const ofType = (tokens, ...types) => tokens.filter(({ type }) => types.includes(type));

function anchorsOf(file) {
  const slugger = new GithubSlugger();
  return ofType(tokensOf(file), "heading").map(({ text }) => slugger.slug(text));
}

/** The file, and the heading if one is named, exist. A link such as [`fit`](fit.ts) names a declaration. */
function resolves(page, { href, text }) {
  const [path, anchor] = href.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(root, target))) return false;
  if (anchor) {
    return anchorsOf(target.endsWith(".md") ? target : join(target, "README.md")).includes(anchor);
  }
  const name = target.endsWith(".ts") && /^`(\w+)`$/.exec(text)?.[1];
  return !name || new RegExp(`\\b(function\\*?|class|const) ${name}\\b`).test(read(target));
}

const program = createProgram();

/** The words after `lp` that are not its commands, or not options of the command that they follow. */
function unknownWords(words, command = program) {
  const [first, ...rest] = words;
  const named = (name) => command.commands.find((each) => each.name() === name);
  if (named(first)) return unknownWords(rest, named(first));
  if (command.commands.length > 0 && /^[a-z]/.test(first ?? "")) return [first];
  const byDefault = named(command._defaultCommandName);
  if (byDefault) return unknownWords(words, byDefault);
  const flags = command
    .createHelp()
    .visibleOptions(command)
    .map(({ long }) => long);
  return words.filter((word) => word.startsWith("--") && !flags.includes(word.split("=")[0]));
}

/** What follows `command` wherever a page's code runs it, as words. */
function argumentsOf(command, tokens) {
  const call = new RegExp(`(?:^|\\s)${command} ([^|;&#>\\n]+)`, "g");
  return tokens
    .filter(({ type, lang }) => type === "codespan" || (type === "code" && lang === "sh"))
    .flatMap(({ text }) => [...text.replaceAll("\\\n", "").matchAll(call)])
    .map(([, line]) => line.trim().split(/\s+/));
}

describe.each(pages)("$file", ({ file, tokens }) => {
  test("its links resolve", () => {
    const local = ofType(tokens, "link", "image").filter(({ href }) => !/^\w+:/.test(href));
    expect(local.filter((link) => !resolves(file, link)).map(({ raw }) => raw)).toEqual([]);
  });

  test("its commands, options and benchmarks exist", () => {
    expect(argumentsOf("lp", tokens).flatMap((words) => unknownWords(words))).toEqual([]);

    const suites = argumentsOf("pnpm bench", tokens).map(([name]) => name);
    const exists = (name) => existsSync(join(root, `packages/bench/src/suites/${name}.ts`));
    expect(suites.filter((name) => name !== "NAME" && !exists(name))).toEqual([]);
  });
});

test("a mistaken command or option is noticed", () => {
  expect(unknownWords(["train", "log.csv", "--out", "model", "--output"])).toEqual(["--output"]);
  expect(unknownWords(["paths", "draw", "model"])).toEqual(["draw"]);
});

test("a link to a missing file, heading or function is noticed", () => {
  for (const href of ["missing.md", "architecture.md#missing", "../packages/core/src/index.ts"]) {
    expect(resolves("docs/architecture.md", { href, text: "`missing`" })).toBe(false);
  }
});
