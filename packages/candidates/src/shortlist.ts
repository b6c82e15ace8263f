/** Keeps the items with the highest scores, best first. Ties go to the earlier item. */
export class Shortlist {
  readonly items: number[] = [];
  readonly scores: number[] = [];

  constructor(private readonly limit: number) {}

  /** Whether an item with this score could still enter. */
  admits(score: number): boolean {
    return this.items.length < this.limit || score >= this.scores[this.limit - 1];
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
