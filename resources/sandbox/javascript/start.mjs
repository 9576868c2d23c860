// Takes a job from standard input and does it in a worker.
// Only there does Deno check every import: on the main thread, require() of an ES module reads any file it names.
import { Worker } from "node:worker_threads";

const job = await new Response(Deno.stdin.readable).json();
new Worker(new URL("as_node.mjs", import.meta.url), { workerData: job, env: {} })
  .on("error", () => Deno.exit(1))
  .on("exit", Deno.exit);
