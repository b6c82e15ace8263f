/** `pnpm bench NAME [ARGUMENT…]` runs `suites/NAME.ts`; with no name, it lists the suites. */
import { readdirSync } from "node:fs";
import { parse } from "node:path";

const suites = readdirSync(new URL("suites", import.meta.url)).map((file) => parse(file).name);
const [name] = process.argv.splice(2, 1);

if (suites.includes(name)) {
  await import(`./suites/${name}.ts`);
} else {
  console.error(`Name one of these benchmarks: ${suites.join(", ")}.`);
  process.exitCode = 1;
}
