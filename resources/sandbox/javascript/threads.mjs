// Stands in for node:worker_threads, so that a script hears that it is on the main thread.
import threads from "node:worker_threads";

export * from "node:worker_threads";
export const { isMainThread } = threads;
export default threads;
