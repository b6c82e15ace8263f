// Turns the workspace into the one package that a git URL installs: dist/NAME is a copy of each
// package's build, which imports its neighbours by their paths instead of as @lp/NAME.
import { execSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix, sep } from "node:path";

// To build a git dependency, npm runs `prepare` and pnpm runs `prepack`. But pnpm also runs `prepare`
// after each install in a checkout, when there is nothing to do.
const isCheckout = existsSync("node_modules/.pnpm");
if (process.env.npm_lifecycle_event === "prepare" && isCheckout) process.exit();

const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
const pnpm = (command) =>
  execSync(`npx -y ${manifestOf(".").packageManager} ${command}`, { stdio: "inherit" });

pnpm("install --frozen-lockfile --prod=false");
pnpm("build");

rmSync("dist", { recursive: true, force: true });
for (const name of readdirSync("packages")) {
  if (manifestOf(`packages/${name}`).private) continue;
  cpSync(`packages/${name}/dist`, `dist/${name}`, { recursive: true });
}

const scopedImport = /(?<=\b(?:from|import|require)[ (]["'])@lp\/([\w-]+)(?:\/([\w-]+))?/g;
for (const path of readdirSync("dist", { recursive: true })) {
  if (!/\.c?[jt]s$/.test(path)) continue;
  const up = posix.relative(posix.dirname(path.replaceAll(sep, "/")), ".");
  const extension = /\.c[jt]s$/.test(path) ? "cjs" : "js";
  const code = readFileSync(`dist/${path}`, "utf8").replace(
    scopedImport,
    (_, name, entry = "index") => `${up}/${name}/${entry}.${extension}`,
  );
  writeFileSync(`dist/${path}`, code);
}
