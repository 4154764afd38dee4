/**
 * Returns a function that runs `job`, never twice at once. Calls during a run
 * share one further run, and each call settles after a run that began after it.
 */
export function coalesce(job: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let next: Promise<void> | undefined;
  const start = (): Promise<void> => {
    next = undefined;
    running = job();
    return running;
  };
  return () => {
    next ??= running.then(start, start);
    return next;
  };
}
