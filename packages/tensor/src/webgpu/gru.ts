import type { tf } from "../tf.ts";
import { type GpuBackend, groupSize } from "./backend.ts";
import type { GpuKernel, Inputs } from "./shared.ts";

// One workgroup takes a sequence through every step, so a whole GRU is one dispatch each way.
// The memo is [batch, steps, 4 × hidden]: r, z, hₙ and n.
const eachUnit = `for (var unit = lane; unit < hidden; unit += ${groupSize})`;

function gru(backend: GpuBackend, inputs: Inputs): tf.TensorInfo[] {
  const [batch, steps] = inputs.gates.shape;
  const [hidden] = inputs.weights.shape;
  const [states, memo, previous] = [1, 4, 1].map((parts) =>
    backend.makeTensorInfo([batch, steps, parts * hidden], "float32"),
  );
  backend.dispatch({
    threads: batch * groupSize,
    reads: inputs,
    writes: { states, memo, previous },
    sizes: { batch, steps, hidden },
    body: `
      if (group >= batch) { return; }
      ${eachUnit} { previous[group * steps * hidden + unit] = initial[group * hidden + unit]; }
      for (var step = 0u; step < steps; step++) {
        storageBarrier();
        let at = (group * steps + step) * hidden;
        ${eachUnit} {
          var state = previous[at + unit];
          if (i32(step) < lengths[group]) {
            var share = vec3f(bias[unit], bias[hidden + unit], bias[2 * hidden + unit]);
            for (var other = 0u; other < hidden; other++) {
              let row = 3 * hidden * other + unit;
              share += previous[at + other] * vec3f(weights[row], weights[row + hidden], weights[row + 2 * hidden]);
            }
            let gate = 3 * at + unit;
            let opened = 1 / (1 + exp(-max(share.xy + vec2f(gates[gate], gates[gate + hidden]), vec2f(-80))));
            // Some drivers' tanh overflows to NaN.
            let proposal = tanh(clamp(gates[gate + 2 * hidden] + opened.x * share.z, -10, 10));
            let noted = vec4f(opened, share.z, proposal);
            for (var part = 0u; part < 4; part++) { memo[4 * at + part * hidden + unit] = noted[part]; }
            state = proposal + opened.y * (state - proposal);
          }
          states[at + unit] = state;
          if (step + 1 < steps) { previous[at + hidden + unit] = state; }
        }
      }`,
  });
  return [states, memo, previous];
}

function gruGradient(backend: GpuBackend, inputs: Inputs): tf.TensorInfo[] {
  const [batch, steps, hidden] = inputs.dStates.shape;
  const [dGates, dShares] = [0, 1].map(() =>
    backend.makeTensorInfo([batch, steps, 3 * hidden], "float32"),
  );
  const carried = backend.makeTensorInfo([batch, hidden], "float32");
  backend.dispatch({
    threads: batch * groupSize,
    reads: inputs,
    writes: { dGates, dShares, carried },
    sizes: { batch, steps, hidden },
    body: `
      if (group >= batch) { return; }
      ${eachUnit} { carried[group * hidden + unit] = 0; }
      for (var left = steps; left > 0; left--) {
        let at = (group * steps + left - 1) * hidden;
        let real = i32(left) <= lengths[group];
        ${eachUnit} {
          var dState = carried[group * hidden + unit] + dStates[at + unit];
          var dGate = vec3f(0);
          var reset = 0.0;
          if (real) {
            let noted = 4 * at + unit;
            reset = memo[noted];
            let update = memo[noted + hidden];
            let proposal = memo[noted + 3 * hidden];
            let dNew = dState * (1 - update) * (1 - proposal * proposal);
            let dUpdate = dState * (1 - update) * update * (previous[at + unit] - proposal);
            dGate = vec3f(dNew * memo[noted + 2 * hidden] * reset * (1 - reset), dUpdate, dNew);
            dState *= update;
          }
          carried[group * hidden + unit] = dState;
          for (var part = 0u; part < 3; part++) {
            dGates[3 * at + part * hidden + unit] = dGate[part];
            dShares[3 * at + part * hidden + unit] = dGate[part] * select(1, reset, part == 2);
          }
        }
        storageBarrier();
        ${eachUnit} {
          var sum = 0.0;
          for (var other = 0u; real && other < 3 * hidden; other++) { sum += dShares[3 * at + other] * weights[3 * hidden * unit + other]; }
          carried[group * hidden + unit] += sum;
        }
      }`,
  });
  return [dGates, dShares, carried];
}

export const gruKernels: Record<string, GpuKernel> = { Gru: gru, GruGradient: gruGradient };
