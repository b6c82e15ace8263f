// Built as an entry of its own, which Node takes as CommonJS: see tsup.config.ts.
export { MathBackendCPU } from "@tensorflow/tfjs-backend-cpu";
export * as tf from "@tensorflow/tfjs-core";
