import { type Compiled, compile, type tf } from "@lp/tensor";
import type { Block } from "./blocks.ts";

/** A group of named blocks, once it is on the device. */
export type Tensors<Group> = Record<keyof Group, tf.Tensor>;
type TensorGroups<Groups extends object[]> = { [At in keyof Groups]: Tensors<Groups[At]> };

/** A compiled function of groups of named blocks. */
export interface Program<Groups extends object[], Output extends string> {
  run(...groups: Groups): void;
  read(...groups: Groups): Promise<Record<Output, Float32Array>>;
  dispose(): void;
}

/** Like `compile`, for more arguments than can be told apart by position. */
export function compileGroups<Groups extends object[], Output extends string>(
  body: (...groups: TensorGroups<Groups>) => Record<Output, tf.Tensor>,
): Program<Groups, Output> {
  let names: string[][] | undefined;
  const flatten = (groups: Groups): Block[] => {
    names ??= groups.map((group) => Object.keys(group));
    return names.flatMap((keys, at) =>
      keys.map((key) => (groups[at] as Record<string, Block>)[key]),
    );
  };
  const compiled: Compiled<tf.Tensor[], Output> = compile((...tensors: tf.Tensor[]) => {
    let next = 0;
    const groups = names?.map((keys) =>
      Object.fromEntries(keys.map((key) => [key, tensors[next++]])),
    );
    return body(...(groups as TensorGroups<Groups>));
  });
  return {
    run: (...groups) => compiled.run(...flatten(groups)),
    read: (...groups) => compiled.read(...flatten(groups)),
    dispose: () => compiled.dispose(),
  };
}
