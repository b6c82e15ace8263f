/** Runs jobs with the same key one after another, and those with different keys side by side. */
export class Queues<Key> {
  private readonly tails = new Map<Key, Promise<void>>();

  run<Result>(key: Key, job: () => Promise<Result>): Promise<Result> {
    const result = this.tails.get(key)?.then(job) ?? job();
    const release = (): void => {
      if (this.tails.get(key) === tail) this.tails.delete(key);
    };
    const tail: Promise<void> = result.then(release, release);
    this.tails.set(key, tail);
    return result;
  }

  /** Waits for every job that has been started or queued so far. */
  async drain(): Promise<void> {
    await Promise.all(this.tails.values());
  }
}
