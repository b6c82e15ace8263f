import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/**
 * Runs `peers/NAME.py`, which prints one JSON value. `LP_PYTHON` names an interpreter that has
 * PyTorch, Stable-Baselines3 and NumPy.
 */
export function runPeer<Result>(name: string, ...args: (string | number)[]): Result {
  const script = fileURLToPath(new URL(`../peers/${name}.py`, import.meta.url));
  // These pin OpenBLAS to an old kernel where they are set, which would flatter us.
  const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, ...env } = process.env;
  const output = execFileSync(process.env.LP_PYTHON ?? "python3", [script, ...args.map(String)], {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(output) as Result;
}
