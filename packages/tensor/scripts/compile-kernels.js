// Compiles kernels/ to WebAssembly and embeds it in a module, so that bundlers have no file to lose.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

const root = fileURLToPath(new URL("..", import.meta.url));
const flags = [
  "-O3 --noAssert --runtime stub --use abort= --enable simd,threads",
  "--importMemory --sharedMemory --initialMemory 1 --maximumMemory 65536",
  // These concern 64-bit memories and vectors passed to JavaScript, neither of which is used.
  "--disableWarning 201 --disableWarning 112",
  "--outFile kernels.wasm kernels/pool.ts",
].flatMap((line) => line.split(" "));

let binary;
const { error } = await asc.main(["--baseDir", root, ...flags], {
  stderr: process.stderr,
  writeFile: (_name, contents) => {
    binary = contents;
  },
});
if (error) throw error;

// V8 on Node 20 inlines nothing, so every helper without a loop is inlined here.
const module = binaryen.readBinary(binary);
const features = ["SIMD128", "Atomics", "BulkMemory", "SignExt", "NontrappingFPToInt"];
module.setFeatures(features.reduce((all, name) => all | binaryen.Features[name], 0));
binaryen.setOptimizeLevel(3);
binaryen.setShrinkLevel(0);
binaryen.setAlwaysInlineMaxSize(2);
binaryen.setFlexibleInlineMaxSize(400);
module.optimize();

const base64 = Buffer.from(module.emitBinary()).toString("base64");
writeFileSync(
  `${root}/src/simd/kernels.generated.ts`,
  `export const kernels: string = "${base64}";\n`,
);
