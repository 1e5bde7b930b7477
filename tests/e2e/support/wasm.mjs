// The built npm package, the WebAssembly modules under it, and inputs for them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { root } from "./server.mjs";
import { toHex } from "./vectors.mjs";

export * from "./vectors.mjs";

export const BUILDS = ["simd", "plain"];
export const packageDir = join(root, "clients/browser");
const require = createRequire(join(packageDir, "package.json"));

/** Imports "curvet" or "curvet/NAME" through the package's own table of exports. */
export const importPackage = (name) => import(require.resolve(name));

export const compiled = (name, build) =>
  new WebAssembly.Module(readFileSync(join(root, "build/wasm", build, `${name}.wasm`)));

const loader = require("esbuild").transformSync(
  readFileSync(join(packageDir, "src/wasm/instance.ts"), "utf8"),
  { loader: "ts" },
);
const { Instance } = await import(`data:text/javascript,${encodeURIComponent(loader.code)}`);

/** A module behind the package's loader, but without the typed API. */
export function instantiate(name, build) {
  const instance = new WebAssembly.Instance(compiled(name, build));
  const core = new Instance(instance);
  return {
    memory: instance.exports.memory,
    call: (...args) => core.call(...args),
    /** Calls a function whose first argument is its output, and gives that in hex. */
    get(name, size, ...args) {
      const output = new Uint8Array(size);
      return core.call(name, { output }, ...args) ? null : toHex(output);
    },
  };
}

/** The files of dist/ that a page fetches for a password login. */
export function loginDownloads() {
  const files = new Set(["index.js", "worker.js", "wasm/login.simd.js"]);
  for (const file of files) {
    const script = readFileSync(join(packageDir, "dist", file), "utf8");
    for (const [, chunk] of script.matchAll(/(?:from|import)"\.\/([^"]+)"/g)) files.add(chunk);
  }
  return [...files];
}
