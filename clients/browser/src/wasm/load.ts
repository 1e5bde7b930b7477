import { fromBase64 } from "../bytes.js";
import { CurvetError } from "../error.js";
import { Instance } from "./instance.js";

/** Each build is a script that holds base64, since every bundler and runtime can load a script. */
export type Builds = Record<"simd" | "plain", () => Promise<{ default: string }>>;

export interface LoadOptions {
  /** One of `curvet/wasm/*.wasm`, already compiled, for runtimes that cannot compile bytes. */
  module?: WebAssembly.Module;
}

export interface Loaded {
  module: WebAssembly.Module;
  instance: Instance;
}

const EMPTY_MODULE = "AGFzbQEAAAA=";
/** (module (func (result v128) (i8x16.popcnt (i8x16.splat (i32.const 0))))) */
const SIMD_MODULE = "AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==";

const compiled = new Map<Builds, Promise<WebAssembly.Module>>();

async function compile(builds: Builds): Promise<WebAssembly.Module> {
  try {
    await WebAssembly.compile(fromBase64(EMPTY_MODULE));
  } catch (cause) {
    throw new CurvetError(
      "WASM_BLOCKED",
      "WebAssembly may not be compiled here. Add 'wasm-unsafe-eval' to script-src in the " +
        "Content-Security-Policy, or pass a precompiled module.",
      { cause },
    );
  }
  try {
    const build = await builds[WebAssembly.validate(fromBase64(SIMD_MODULE)) ? "simd" : "plain"]();
    return await WebAssembly.compile(fromBase64(build.default));
  } catch (cause) {
    throw new CurvetError(
      "LOAD_FAILED",
      "Could not load curvet's WebAssembly. Serve all of the package's dist folder, and allow " +
        "its origin in script-src in the Content-Security-Policy.",
      { cause },
    );
  }
}

function compileOnce(builds: Builds): Promise<WebAssembly.Module> {
  let module = compiled.get(builds);
  if (!module) {
    module = compile(builds);
    compiled.set(builds, module);
    module.catch(() => compiled.delete(builds)); // The network may be back for the next try.
  }
  return module;
}

/** `marker` is a function that only this module exports; it tells a wrong precompiled one. */
export async function load(builds: Builds, marker: string, options: LoadOptions): Promise<Loaded> {
  if (typeof WebAssembly === "undefined") {
    throw new CurvetError("UNSUPPORTED", "WebAssembly is missing or turned off.");
  }
  const module = options.module ?? (await compileOnce(builds));
  if (
    !(module instanceof WebAssembly.Module) ||
    !WebAssembly.Module.exports(module).some(({ name }) => name === marker)
  ) {
    throw CurvetError.invalid("module", `must be the WebAssembly.Module that exports ${marker}`);
  }
  return { module, instance: new Instance(await WebAssembly.instantiate(module)) };
}
