/** Something that a learner can be given. */
export interface CatalogItem {
  id: string;
  skills: readonly string[];
  /** On the platform's own scale; higher is harder. */
  difficulty?: number;
  type?: string;
  title?: string;
}

/** `prerequisite` should be learned before `skill`. */
export interface Prerequisite {
  prerequisite: string;
  skill: string;
}
