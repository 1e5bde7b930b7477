// "curvet/p256", over wasm/exports/p256.c.
import builds from "wasm:p256";
import { type HashInput, choose, hashWith } from "../suites.js";
import type { Instance } from "../wasm/instance.js";
import { type LoadOptions, load } from "../wasm/load.js";

const POINT_SIZE = 33;
const SUITES = {
  "P256_XMD:SHA-256_SSWU_RO_": "p256_hash_to_curve",
  "P256_XMD:SHA-256_SSWU_NU_": "p256_encode_to_curve",
};

export type Suite = keyof typeof SUITES;

export class P256 {
  readonly #core: Instance;

  private constructor(core: Instance) {
    this.#core = core;
  }

  static async load(options: LoadOptions = {}): Promise<P256> {
    return new P256((await load(builds, "p256_hash_to_curve", options)).instance);
  }

  /** Gives the point, compressed as in SEC 1. */
  hashToCurve(input: HashInput<Suite>): Uint8Array<ArrayBuffer> {
    return hashWith(this.#core, choose("suite", SUITES, input.suite), POINT_SIZE, input);
  }
}
