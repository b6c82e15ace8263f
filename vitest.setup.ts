import fc from "fast-check";

// Properties replay identically; set LP_SEED to explore other cases.
fc.configureGlobal({ seed: Number(process.env.LP_SEED ?? 1) });
