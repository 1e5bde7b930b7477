// "curvet/secp256k1", over wasm/exports/secp256k1.c.
import builds from "wasm:secp256k1";
import { type HashInput, choose, hashWith } from "../suites.js";
import { UniformCurve } from "../uniform.js";
import { type LoadOptions, load } from "../wasm/load.js";

const POINT_SIZE = 33;
const SUITES = {
  "secp256k1_XMD:SHA-256_SSWU_RO_": "secp256k1_hash_to_curve",
  "secp256k1_XMD:SHA-256_SSWU_NU_": "secp256k1_encode_to_curve",
  "secp256k1_XMD:SHA-256_SWIFTEC_RO_": "secp256k1_hash_swiftec",
};

export type Suite = keyof typeof SUITES;
export type { Exchange, ExchangeOptions } from "../uniform.js";

/** Its uniform strings and its exchange are those of BIP-324. */
export class Secp256k1 extends UniformCurve {
  static async load(options: LoadOptions = {}): Promise<Secp256k1> {
    const { instance } = await load(builds, "secp256k1_hash_to_curve", options);
    return new Secp256k1(instance, POINT_SIZE);
  }

  /** Gives the point, compressed as in SEC 1. */
  hashToCurve(input: HashInput<Suite>): Uint8Array<ArrayBuffer> {
    return hashWith(this.core, choose("suite", SUITES, input.suite), POINT_SIZE, input);
  }
}
