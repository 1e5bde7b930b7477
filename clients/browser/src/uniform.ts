// Points as strings that look random, for each curve whose module exports the uniform_ functions.
// The size of a string is their last argument, which a curve with only one size leaves undeclared.
import { bytesOf, randomBytes, wipe } from "./bytes.js";
import { CurvetError } from "./error.js";
import type { Instance } from "./wasm/instance.js";
import { Status, expectOk } from "./wasm/status.js";

const KEY_SIZE = 32;
const SECRET_SIZE = 32;
const SEED_SIZE = 32;
const ENCODED_SIZE = 64;

export interface ExchangeOptions {
  /** True on exactly one of the two sides. */
  initiator: boolean;
}

/** One side of an unauthenticated key exchange. It serves once: a repeat would stand out. */
export class Exchange {
  /** Send this to the other side. */
  readonly message: Uint8Array<ArrayBuffer>;
  readonly #core: Instance;
  readonly #initiator: boolean;
  readonly #ours: Uint8Array;
  #key: Uint8Array | undefined;

  /** @internal */
  constructor(core: Instance, options: ExchangeOptions, size = ENCODED_SIZE) {
    if (typeof options?.initiator !== "boolean") {
      throw CurvetError.invalid("initiator", "must be true or false");
    }
    this.#core = core;
    this.#initiator = options.initiator;
    this.#key = new Uint8Array(KEY_SIZE);
    this.#ours = new Uint8Array(size);
    const seed = randomBytes(SEED_SIZE);
    expectOk(
      core.call("uniform_keygen", { output: this.#key }, { output: this.#ours }, seed, size),
    );
    wipe(seed);
    this.message = this.#ours.slice();
  }

  /** Gives the 32-byte secret and erases the key. Fails with INVALID_POINT for the identity. */
  finish(theirs: Uint8Array): Uint8Array<ArrayBuffer> {
    if (!this.#key) throw new CurvetError("KEY_WIPED", "This exchange has ended.");
    const size = this.#ours.length;
    const output = new Uint8Array(SECRET_SIZE);
    const args = [this.#key, this.#ours, bytesOf("theirs", theirs, size), +this.#initiator, size];
    const status = this.#core.call("uniform_exchange", { output }, ...args);
    this.wipe();
    if (status === Status.OK) return output;
    throw new CurvetError("INVALID_POINT", "theirs decodes to the identity", { field: "theirs" });
  }

  /** Abandons the exchange, and erases its key. */
  wipe(): void {
    this.#key?.fill(0);
    this.#key = undefined;
  }
}

export abstract class UniformCurve {
  /** @internal */
  protected readonly core: Instance;
  readonly #pointSize: number;
  readonly #encodedSizes: readonly number[];

  /** @internal */
  protected constructor(core: Instance, pointSize: number, encodedSizes = [ENCODED_SIZE]) {
    this.core = core;
    this.#pointSize = pointSize;
    this.#encodedSizes = encodedSizes;
  }

  /**
   * 64 fresh bytes that decode to the point. They look uniform if it is random and is sent once.
   * Fails with INVALID_POINT unless it is a compressed point of prime order.
   */
  encodeUniform(point: Uint8Array): Uint8Array<ArrayBuffer> {
    bytesOf("point", point, this.#pointSize);
    const output = new Uint8Array(ENCODED_SIZE);
    const seed = randomBytes(SEED_SIZE);
    const status = this.core.call("uniform_encode", { output }, point, seed);
    wipe(seed);
    // Curve25519's encoder also takes points with torsion, which would decode to others.
    const decoded = this.decodeUniform(output);
    const difference = point.reduce((bits, byte, i) => bits | (byte ^ (decoded[i] ?? 0)), 0);
    if (status === Status.OK && difference === 0) return output;
    throw new CurvetError("INVALID_POINT", "point is not of prime order", { field: "point" });
  }

  /** Every string of the right size decodes. The identity gives zeros. */
  decodeUniform(encoded: Uint8Array): Uint8Array<ArrayBuffer> {
    if (!this.#encodedSizes.includes(bytesOf("encoded", encoded).length)) {
      throw CurvetError.invalid("encoded", `must be ${this.#encodedSizes.join(" or ")} bytes`);
    }
    const output = new Uint8Array(this.#pointSize);
    expectOk(this.core.call("uniform_decode", { output }, encoded, encoded.length));
    return output;
  }

  startExchange(options: ExchangeOptions): Exchange {
    return new Exchange(this.core, options);
  }
}
