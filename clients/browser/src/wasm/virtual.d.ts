// Modules that build.mjs makes up.

/** The two builds of wasm/exports/NAME.c, as "wasm:NAME". */
declare module "wasm:*" {
  const builds: import("./load.js").Builds;
  export default builds;
}

/** src/worker/main.ts, bundled, as text. */
declare module "worker:source" {
  const source: string;
  export default source;
}
