/** Lets timers, requests and painting run, if they have waited long enough. */
export type Pause = () => Promise<void> | undefined;

const longestTurn = 50;

/** Awaiting the result often costs nothing: it gives way only once in 50 ms. */
export function createPause(): Pause {
  let since = performance.now();
  return () => {
    if (performance.now() - since < longestTurn) return undefined;
    // A timer would idle for a millisecond or more, and for a whole second in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    return new Promise((resume) => {
      port1.onmessage = () => {
        port1.close();
        since = performance.now();
        resume();
      };
      port2.postMessage(undefined);
    });
  };
}
