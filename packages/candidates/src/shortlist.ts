/** Keeps the items with the highest scores, best first. Ties go to the earlier item. */
export class Shortlist {
  readonly items: number[] = [];
  readonly scores: number[] = [];

  constructor(private readonly limit: number) {}

  /** Whether `item` or, without it, any item could still enter with this score. */
  admits(score: number, item = -1): boolean {
    const { items, scores, limit } = this;
    if (items.length < limit) return true;
    return score > scores[limit - 1] || (score === scores[limit - 1] && item < items[limit - 1]);
  }

  offer(item: number, score: number): void {
    const { items, scores, limit } = this;
    let place = items.length;
    for (; place > 0; place--) {
      const ahead = scores[place - 1];
      if (ahead > score || (ahead === score && items[place - 1] < item)) break;
      if (place < limit) {
        items[place] = items[place - 1];
        scores[place] = ahead;
      }
    }
    if (place < limit) {
      items[place] = item;
      scores[place] = score;
    }
  }
}
