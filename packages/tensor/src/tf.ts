export { MathBackendCPU, tf } from "./tfjs.ts";

// tfjs-core leaves the gradients of its ops out of its entry. This registers them, and the build
// keeps no more of it than that.
import "@tensorflow/tfjs-layers";
