import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { examples, read, root, workspacesIn } from "./workspace.ts";

/** A Markdown file's tokens, the nested ones included, in reading order. */
export function tokensOf(file) {
  const tokens = [];
  marked.walkTokens(marked.lexer(read(file)), (token) => void tokens.push(token));
  return tokens;
}

const readmes = [
  ...workspacesIn("packages"),
  ...examples.filter(({ folder }) => existsSync(join(root, folder, "README.md"))),
].map(({ folder }) => `${folder}/README.md`);
const docs = readdirSync(join(root, "docs"), { recursive: true })
  .filter((file) => file.endsWith(".md"))
  .map((file) => `docs/${file}`);

/** Every page of the manual. Each package must have a README. */
export const pages = ["README.md", ...docs, ...readmes].map((file) => ({
  file,
  tokens: tokensOf(file),
}));
