import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Recommender } from "@lp/serve";
import pg from "pg";
import { describe, onTestFinished } from "vitest";

const skills = ["counting", "adding", "multiplying"];
export const catalog = skills.flatMap((skill) =>
  Array.from({ length: 14 }, (_, n) => ({
    id: `${skill}-${n}`,
    skills: [skill],
    difficulty: n % 7,
  })),
);
const prerequisites = [
  { prerequisite: "counting", skill: "adding" },
  { prerequisite: "adding", skill: "multiplying" },
];
export const start = Date.UTC(2025, 0, 6);

export function scratch(name) {
  const folder = mkdtempSync(join(tmpdir(), "lp-serve-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

export async function postgresQuery(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text, values).finally(() => client.end());
}

async function postgresDatabase() {
  const server = process.env.LP_POSTGRES_URL;
  if (!server) throw new Error("LP_POSTGRES_URL is not set. See .ci/needs/postgres.sh.");
  const name = `lp_${randomUUID().replaceAll("-", "")}`;
  await postgresQuery(server, `create database ${name}`);
  onTestFinished(
    async () => void (await postgresQuery(server, `drop database ${name} with (force)`)),
  );
  return Object.assign(new URL(server), { pathname: name }).href;
}

const noPostgres = !process.env.LP_POSTGRES_URL && !process.env.LP_REQUIRE_ALL;

/** Runs a suite on each database. `create` gives the location of a new, empty store. */
export function onEachStore(suite) {
  describe("SQLite", () => suite(async () => scratch("store.db"), "SQLite"));
  describe.skipIf(noPostgres)("PostgreSQL", () => suite(postgresDatabase, "PostgreSQL"));
}

export async function open(options = {}) {
  const recommender = await Recommender.open({
    store: ":memory:",
    catalog,
    prerequisites,
    seed: 1,
    ...options,
  });
  onTestFinished(() => recommender.close());
  return recommender;
}

/** One decision and its outcome. */
export async function step(recommender, request, correct = true) {
  const decision = await recommender.recommend(request);
  await recommender.record({ decisionId: decision.decisionId, correct });
  return decision;
}
