// Calls a module's C functions. Nothing stays in its memory from one call to the next.

/** A number is passed as it is; each of the others as a pointer. */
export type Argument =
  | number
  | Uint8Array
  /** Copied in, and copied back after the call. */
  | { readonly output: Uint8Array }
  /** An array of structs, each a pointer and a length. */
  | { readonly list: readonly Uint8Array[] }
  /** That many bytes of working memory, which the C function wipes itself. */
  | { readonly workspace: number };

/** What wasm/runtime.c adds to every module. */
interface Runtime {
  memory: WebAssembly.Memory;
  stack_size(): number;
  heap_base(): number;
}

const PAGE_SIZE = 65536;
const ALIGNMENT = 64;

const aligned = (offset: number) => Math.ceil(offset / ALIGNMENT) * ALIGNMENT;

export class Instance {
  readonly #exports: WebAssembly.Exports;
  readonly #memory: WebAssembly.Memory;
  readonly #stackSize: number;
  readonly #heapBase: number;
  #view: Uint8Array;

  constructor({ exports }: WebAssembly.Instance) {
    const runtime = exports as unknown as Runtime;
    this.#exports = exports;
    this.#memory = runtime.memory;
    this.#stackSize = runtime.stack_size();
    this.#heapBase = aligned(runtime.heap_base());
    this.#view = new Uint8Array(runtime.memory.buffer);
  }

  /** Returns the function's result. Throws RangeError if the arguments do not fit in memory. */
  call(name: string, ...args: Argument[]): number {
    let end = this.#heapBase;
    const buffers: { at: number; bytes: Uint8Array; isOutput: boolean }[] = [];
    const allocate = (size: number) => {
      const at = end;
      end = aligned(at + size);
      return at;
    };
    const place = (bytes: Uint8Array, isOutput = false) => {
      const at = allocate(bytes.length);
      buffers.push({ at, bytes, isOutput });
      return at;
    };
    const values = args.map((arg) => {
      if (typeof arg === "number") return arg;
      if (ArrayBuffer.isView(arg)) return place(arg);
      if ("output" in arg) return place(arg.output, true);
      if ("workspace" in arg) return allocate(arg.workspace >>> 0); // A size_t arrives signed.
      const table = arg.list.flatMap((bytes) => [place(bytes), bytes.length]);
      return place(new Uint8Array(Uint32Array.from(table).buffer));
    });

    const view = this.#reserve(end);
    try {
      for (const { at, bytes } of buffers) view.set(bytes, at);
      const result = (this.#exports[name] as (...values: number[]) => number)(...values);
      for (const { at, bytes, isOutput } of buffers) {
        if (isOutput) bytes.set(view.subarray(at, at + bytes.length));
      }
      return result;
    } finally {
      for (const { at, bytes } of buffers) view.fill(0, at, at + bytes.length);
      view.fill(0, 0, this.#stackSize); // The compiler spills secrets where C cannot wipe them.
    }
  }

  #reserve(size: number): Uint8Array {
    if (size > this.#view.length) {
      this.#memory.grow(Math.ceil((size - this.#view.length) / PAGE_SIZE));
      this.#view = new Uint8Array(this.#memory.buffer);
    }
    return this.#view;
  }
}
