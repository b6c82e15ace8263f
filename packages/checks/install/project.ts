import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll } from "vitest";
import { packages, root, run, scratch } from "../test/workspace.ts";

const folder = scratch();
const buildCache = process.env.TURBO_CACHE_DIR ?? join(root, ".turbo/cache");

/**
 * The @lp scope on the registry is not ours. This stands in for it, and offers a package by each of
 * our names. npm may look at those offers, but must download none.
 */
export const scopeDownloads = [];
const scopeRegistry = createServer(({ url, headers }, response) => {
  if (url.endsWith(".tgz")) {
    scopeDownloads.push(url);
    return response.writeHead(404).end();
  }
  const name = decodeURIComponent(url.slice(1));
  const { version } = packages[0].manifest;
  const offer = { name, version, dist: { tarball: `http://${headers.host}/${name}.tgz` } };
  response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(
    JSON.stringify({ name, "dist-tags": { latest: version }, versions: { [version]: offer } }),
  );
});
beforeAll(() => new Promise((listening) => scopeRegistry.listen(0, "127.0.0.1", listening)));
afterAll(() => void scopeRegistry.close());

/** An empty project outside the checkout, whose user has this `node`, its npm, and no pnpm. */
export function emptyProject(name, { node = process.execPath, replayBuild = true } = {}) {
  const cwd = join(folder, name);
  const hidden = join(cwd, ".hidden");
  mkdirSync(hidden, { recursive: true });
  writeFileSync(join(hidden, "pnpm"), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true }));
  const { port } = scopeRegistry.address();
  writeFileSync(join(cwd, ".npmrc"), `@lp:registry=http://127.0.0.1:${port}\n`);

  const fromTestRunner = /^(npm_(?!config_registry)|pnpm_|NODE_(PATH|ENV)$)/;
  const outside = process.env.PATH.split(delimiter).filter((path) => !/node_modules/.test(path));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !fromTestRunner.test(key))),
    PATH: [hidden, dirname(node), ...outside].join(delimiter),
    TURBO_CACHE_DIR: replayBuild ? buildCache : join(cwd, ".turbo"),
    npm_config_audit: "false",
    npm_config_prefer_offline: "true",
  };
  return {
    path: (...names) => join(cwd, ...names),
    run: (program, ...args) => run(program, args, { cwd, env }),
  };
}

/** Packs every package, and returns each one's tarball by its name. */
export async function packTarballs() {
  const args = ["-r", "pack", "--pack-destination", folder];
  await run(join(root, "node_modules/.bin/pnpm"), args, { cwd: root });
  return new Map(
    packages.map(({ name, manifest }) => [
      name,
      join(folder, `lp-${name}-${manifest.version}.tgz`),
    ]),
  );
}

/** Commits the working tree, as it is now, to a new repository, and returns its URL. */
export async function publishToGit() {
  const repository = join(folder, "lp.git");
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) =>
    run("git", ["--git-dir", repository, "--work-tree", root, ...author, ...args], { cwd: root });
  await run("git", ["init", "--bare", repository]);
  await git("add", "--all");
  await git("commit", "--message", "The working tree");
  return `git+${pathToFileURL(repository)}`;
}
