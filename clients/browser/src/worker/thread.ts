// Runs slow calls in a worker, so that the page stays responsive.
import workerSource from "worker:source";
import { wipe } from "../bytes.js";
import { CurvetError, throwIfAborted } from "../error.js";
import { type Argument, Instance } from "../wasm/instance.js";
import { type Job, type Outcome, outputsOf } from "./job.js";

export interface WorkerHandle {
  postMessage(job: Job): void;
  terminate(): void;
  /** Node only: whether the worker keeps the process alive. */
  hold?(held: boolean): void;
}

export type Spawn = (
  onMessage: (message: unknown) => void,
  onError: (error: unknown) => void,
) => WorkerHandle;

const inBrowser =
  (create: () => Worker): Spawn =>
  (onMessage, onError) => {
    const worker = create();
    worker.onmessage = ({ data }) => onMessage(data);
    worker.onerror = worker.onmessageerror = (event: Event) => {
      event.preventDefault();
      onError(event);
    };
    return worker;
  };

let blobUrl: string | undefined;

/** The ways to start a worker, best first. One that fails is not tried again. */
let spawners: Spawn[] = [
  // Bundlers look for exactly this form. It needs only worker-src 'self'.
  inBrowser(() => new Worker(new URL("./worker.js", import.meta.url))),
  // For a package that is served from another origin.
  inBrowser(() => {
    blobUrl ??= URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
    return new Worker(blobUrl);
  }),
];

export function useSpawner(spawn: Spawn): void {
  spawners = [spawn];
}

/** Long enough to retype a password; after that, Argon2id's memory goes back to the system. */
const IDLE_MS = 15_000;

function unlessAborted<Value>(promise: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

class Thread {
  static #idle: Thread | undefined;

  readonly #worker: WorkerHandle;
  #waiting: { resolve(message: unknown): void; reject(error: unknown): void } | undefined;
  #module: WebAssembly.Module | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  private constructor(spawn: Spawn) {
    this.#worker = spawn(
      (message) => this.#waiting?.resolve(message),
      (error) => {
        this.#waiting?.reject(error);
        this.#stop();
      },
    );
  }

  /** Returns a thread for one caller, or nothing where no worker can start. */
  static async take(): Promise<Thread | undefined> {
    const idle = Thread.#idle;
    if (idle) {
      Thread.#idle = undefined;
      clearTimeout(idle.#idleTimer);
      idle.#worker.hold?.(true);
      return idle;
    }
    for (const spawn of spawners) {
      try {
        const thread = new Thread(spawn);
        await thread.#nextMessage();
        return thread;
      } catch {
        spawners = spawners.filter((other) => other !== spawn);
        if (spawners.length === 0 && typeof document !== "undefined") {
          console.warn(
            "curvet: no worker could start, so logins will pause the page. " +
              "Add blob: to worker-src in the Content-Security-Policy.",
          );
        }
      }
    }
    return undefined;
  }

  /** Ends by releasing the thread, or by stopping it if the job failed. */
  async run({ module, name, args }: Required<Job>, signal?: AbortSignal): Promise<number> {
    try {
      const job = { module: module === this.#module ? undefined : module, name, args };
      this.#worker.postMessage(job);
      this.#module = module;
      const outcome = (await unlessAborted(this.#nextMessage(), signal)) as Outcome;
      if ("error" in outcome) throw outcome.error;
      outputsOf(args).forEach((output, i) => output.set(outcome.outputs[i] ?? []));
      wipe(...outcome.outputs);
      this.release();
      return outcome.result;
    } catch (error) {
      this.#stop();
      throw error;
    }
  }

  release(): void {
    if (Thread.#idle) return this.#stop();
    Thread.#idle = this;
    this.#worker.hold?.(false);
    this.#idleTimer = setTimeout(() => this.#stop(), IDLE_MS);
    this.#idleTimer.unref?.();
  }

  #nextMessage(): Promise<unknown> {
    return new Promise((resolve, reject) => (this.#waiting = { resolve, reject }));
  }

  #stop(): void {
    if (Thread.#idle === this) Thread.#idle = undefined;
    this.#worker.terminate();
  }
}

const WORKER_FAILED =
  "curvet's worker failed. The Content-Security-Policy that worker.js is served with needs " +
  "'wasm-unsafe-eval' in script-src.";

let warming: Promise<void> | undefined;

/** Starts a worker now, so that it is ready by the time the server has answered. */
export function warmUp(): void {
  warming ??= Thread.take().then((thread) => {
    thread?.release();
    warming = undefined;
  });
}

/** Instance.call, in a worker if one can start. Aborting stops the worker at once. */
export async function callInWorker(
  module: WebAssembly.Module,
  name: string,
  args: Argument[],
  signal?: AbortSignal,
): Promise<number> {
  try {
    warmUp();
    await unlessAborted(Promise.resolve(warming), signal);
    const thread = await Thread.take();
    if (thread) return await thread.run({ module, name, args }, signal);
    throwIfAborted(signal);
    return new Instance(await WebAssembly.instantiate(module)).call(name, ...args);
  } catch (cause) {
    throwIfAborted(signal);
    throw cause instanceof RangeError
      ? new CurvetError("OUT_OF_MEMORY", "Too little memory to hash the password.", { cause })
      : new CurvetError("LOAD_FAILED", WORKER_FAILED, { cause });
  }
}
