// The entry point under Node, whose workers differ from a browser's.
import { Worker } from "node:worker_threads";
import workerSource from "worker:source";
import { useSpawner } from "./worker/thread.js";

useSpawner((onMessage, onError) => {
  const script = `const self = require("node:worker_threads").parentPort; ${workerSource}`;
  // The parent's flags, such as --input-type=module, would change how the script is read.
  const worker = new Worker(script, { eval: true, execArgv: [] });
  worker.on("message", onMessage).on("error", onError);
  return {
    postMessage: (job) => worker.postMessage(job),
    terminate: () => void worker.terminate(),
    hold: (held) => (held ? worker.ref() : worker.unref()),
  };
});

export * from "./index.js";
