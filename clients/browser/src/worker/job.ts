// One call into a module, in a form that can be posted to a worker.
import { type Argument, Instance } from "../wasm/instance.js";

export interface Job {
  module?: WebAssembly.Module;
  name: string;
  args: Argument[];
}

/** `outputs` are the job's output arguments, in order. */
export type Outcome = { result: number; outputs: Uint8Array[] } | { error: unknown };

/** The side of a channel that browsers' and Node's workers have in common. */
export interface Port {
  postMessage(message: unknown, transfer?: ArrayBuffer[]): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

export const outputsOf = (args: Argument[]) =>
  args.flatMap((arg) => (typeof arg === "object" && "output" in arg ? [arg.output] : []));

/** Says that it is ready, then runs jobs. A job without a module reuses the last one's memory. */
export function serve(port: Port): void {
  let instance: Instance | undefined;
  port.onmessage = ({ data: { module, name, args } }: MessageEvent<Job>) => {
    try {
      if (module) instance = new Instance(new WebAssembly.Instance(module));
      if (!instance) throw new Error("The first job must bring its module.");
      const result = instance.call(name, ...args);
      const outputs = outputsOf(args);
      // Moved, not copied, so that no secret stays here.
      const buffers = outputs.map(({ buffer }) => buffer as ArrayBuffer);
      port.postMessage({ result, outputs } satisfies Outcome, buffers);
    } catch (error) {
      port.postMessage({ error } satisfies Outcome);
    } finally {
      for (const arg of args) if (arg instanceof Uint8Array) arg.fill(0);
    }
  };
  port.postMessage("ready");
}
