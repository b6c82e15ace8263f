import type { Estimate, MarginalDiagnostics } from "../result.ts";
import type { Candidate } from "../verdict/candidates.ts";

export interface Marginal {
  estimate: Estimate;
  candidate: Candidate;
  strata: Map<string, Candidate>;
  diagnostics: MarginalDiagnostics;
}
