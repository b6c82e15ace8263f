/** What came of one decision in a session: all that a reward term may look at. */
export interface StepOutcome {
  /** From 0 (wrong) to 1 (right), as observed. Left out where it was not, and never imputed. */
  outcome?: number;
  /** The outcome that the learner's earlier ability and the item's difficulty predicted. */
  expected: number;
  /**
   * The rise in ability, in logits, that this answer puts to the test: what the events since the
   * skill's last unaided answer usually teach. `expected` already counts on it.
   */
  taught?: number;
  /** The learner had help: a scaffold, a hint, or the same item a moment before. */
  aided?: boolean;
  /** Time on task, as a multiple of what is usual for this type of event. */
  relativeTime?: number;
  /** Whether the learner went on. Left out where the log ends too soon to tell. */
  continued?: boolean;
  /** The share of steps after which learners go on. */
  expectedContinuation: number;
}
