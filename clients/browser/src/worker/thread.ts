// Runs slow calls in a worker, so that the page stays responsive.
import workerSource from "worker:source";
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
  static async take(signal?: AbortSignal): Promise<Thread | undefined> {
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
        await thread.#nextMessage(signal);
        return thread;
      } catch {
        throwIfAborted(signal);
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

  async run({ module, name, args }: Required<Job>, signal?: AbortSignal): Promise<number> {
    this.#worker.postMessage({ module: module === this.#module ? undefined : module, name, args });
    this.#module = module;
    const outcome = (await this.#nextMessage(signal)) as Outcome;
    if ("error" in outcome) {
      this.#stop();
      throw outcome.error;
    }
    this.release();
    outputsOf(args).forEach((output, i) => output.set(outcome.outputs[i] ?? []));
    for (const output of outcome.outputs) output.fill(0);
    return outcome.result;
  }

  release(): void {
    if (Thread.#idle) return this.#stop();
    Thread.#idle = this;
    this.#worker.hold?.(false);
    this.#idleTimer = setTimeout(() => this.#stop(), IDLE_MS);
    this.#idleTimer.unref?.();
  }

  async #nextMessage(signal?: AbortSignal): Promise<unknown> {
    const abort = () => {
      this.#waiting?.reject(signal?.reason);
      this.#stop();
    };
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
        if (signal?.aborted) abort();
        else signal?.addEventListener("abort", abort);
      });
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  #stop(): void {
    if (Thread.#idle === this) Thread.#idle = undefined;
    this.#worker.terminate();
  }
}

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
    await warming;
    const thread = await Thread.take(signal);
    if (thread) return await thread.run({ module, name, args }, signal);
    throwIfAborted(signal);
    return new Instance(await WebAssembly.instantiate(module)).call(name, ...args);
  } catch (cause) {
    throwIfAborted(signal);
    throw cause instanceof RangeError
      ? new CurvetError("OUT_OF_MEMORY", "Too little memory to hash the password.", { cause })
      : new CurvetError("LOAD_FAILED", "curvet's worker failed.", { cause });
  }
}
