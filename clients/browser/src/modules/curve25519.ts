// "curvet/curve25519", over wasm/exports/curve25519.c.
import builds from "wasm:curve25519";
import { type HashInput, choose, hashWith } from "../suites.js";
import { Exchange, type ExchangeOptions, UniformCurve } from "../uniform.js";
import { type LoadOptions, load } from "../wasm/load.js";

const POINT_SIZE = 32;
const SUITES = {
  "curve25519_XMD:SHA-512_ELL2_RO_": "curve25519_hash_to_curve",
  "curve25519_XMD:SHA-512_ELL2_NU_": "curve25519_encode_to_curve",
  "edwards25519_XMD:SHA-512_ELL2_RO_": "edwards25519_hash_to_curve",
  "edwards25519_XMD:SHA-512_ELL2_NU_": "edwards25519_encode_to_curve",
  "ristretto255_XMD:SHA-512_R255MAP_RO_": "ristretto255_hash_to_group",
};
const FORMAT_SIZES = { "curve25519-elligator2": 32, "curve25519-elligator-squared": 64 };

export type Suite = keyof typeof SUITES;
export type Format = keyof typeof FORMAT_SIZES;
export type { Exchange, ExchangeOptions };

/** It encodes X25519 public keys by Elligator Squared, and decodes either format by its size. */
export class Curve25519 extends UniformCurve {
  static async load(options: LoadOptions = {}): Promise<Curve25519> {
    const { instance } = await load(builds, "curve25519_hash_to_curve", options);
    return new Curve25519(instance, POINT_SIZE, Object.values(FORMAT_SIZES));
  }

  /** Gives the point as RFC 7748, RFC 8032 or RFC 9496 writes it. */
  hashToCurve(input: HashInput<Suite>): Uint8Array<ArrayBuffer> {
    return hashWith(this.core, choose("suite", SUITES, input.suite), POINT_SIZE, input);
  }

  /** Both sides must use one `format`; by default Elligator 2. */
  override startExchange(options: ExchangeOptions & { format?: Format }): Exchange {
    const size = choose("format", FORMAT_SIZES, options?.format ?? "curve25519-elligator2");
    return new Exchange(this.core, options, size);
  }
}
