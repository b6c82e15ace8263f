/** How far a long job has come. */
export interface Progress {
  /** What is being done, in a few words for a person to read. */
  stage: string;
  done: number;
  total: number;
}

/** What every long job accepts. */
export interface JobOptions {
  onProgress?: (progress: Progress) => void;
  /** Told of each assumption that was made about the data. */
  onNotice?: (message: string) => void;
  /** Stops the job, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}
