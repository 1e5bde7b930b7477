// "curvet/curve9767", over wasm/exports/curve9767.c.
import builds from "wasm:curve9767";
import { type Message, bytesOf, messageOf, randomBytes, wipe } from "../bytes.js";
import { CurvetError } from "../error.js";
import { hashWith } from "../suites.js";
import type { Instance } from "../wasm/instance.js";
import { type LoadOptions, load } from "../wasm/load.js";
import { Status } from "../wasm/status.js";

const POINT_SIZE = 32;
const SEED_SIZE = 32;
const SIGNATURE_SIZE = 64;
const MAX_SECRET_SIZE = 65536;

class PrivateKey {
  readonly publicKey = new Uint8Array(POINT_SIZE);
  readonly #core: Instance;
  #key: Uint8Array | undefined;

  /** @internal */
  constructor(core: Instance, seed: Uint8Array) {
    this.#core = core;
    this.#key = new Uint8Array(core.call("curve9767_key_size"));
    core.call("keygen", { output: this.#key }, { output: this.publicKey }, seed);
  }

  /** Signs as the algorithm `curve9767-schnorr` does: deterministically, unless `hedged`. */
  sign(message: Message, { hedged = false } = {}): Uint8Array<ArrayBuffer> {
    const bytes = messageOf("message", message);
    const output = new Uint8Array(SIGNATURE_SIZE);
    const noise = hedged ? randomBytes(SEED_SIZE) : 0;
    this.#core.call("sign", { output }, this.#secret(), bytes, bytes.length, noise);
    return output;
  }

  /** The secret shared with the owner of `peer`. Fails with INVALID_POINT if that is no key. */
  ecdh(peer: Uint8Array, { length = 32 } = {}): Uint8Array<ArrayBuffer> {
    bytesOf("peer", peer, POINT_SIZE);
    if (!Number.isInteger(length) || length < 1 || length > MAX_SECRET_SIZE) {
      throw CurvetError.invalid("length", `must be 1 to ${MAX_SECRET_SIZE}`);
    }
    const output = new Uint8Array(length);
    if (this.#core.call("ecdh", { output }, length, this.#secret(), peer) !== Status.OK) {
      throw new CurvetError("INVALID_POINT", "peer is not a point of the curve", { field: "peer" });
    }
    return output;
  }

  /** Erases the secret. The key cannot be used afterwards. */
  wipe(): void {
    this.#key?.fill(0);
    this.#key = undefined;
  }

  #secret(): Uint8Array {
    if (!this.#key) throw new CurvetError("KEY_WIPED", "This key has been wiped.");
    return this.#key;
  }
}

export type { PrivateKey };

export class Curve9767 {
  readonly #core: Instance;

  private constructor(core: Instance) {
    this.#core = core;
  }

  static async load(options: LoadOptions = {}): Promise<Curve9767> {
    return new Curve9767((await load(builds, "curve9767_key_size", options)).instance);
  }

  /** A key that cannot be exported. To keep one, keep a random seed and call `keyFromSeed`. */
  generateKey(): PrivateKey {
    const seed = randomBytes(SEED_SIZE);
    const key = new PrivateKey(this.#core, seed);
    wipe(seed);
    return key;
  }

  /** `seed` is 32 secret random bytes: the raw private key that the server imports. */
  keyFromSeed(seed: Uint8Array): PrivateKey {
    return new PrivateKey(this.#core, bytesOf("seed", seed, SEED_SIZE));
  }

  /** A malformed key or signature gives false. */
  verify(input: { publicKey: Uint8Array; message: Message; signature: Uint8Array }): boolean {
    const publicKey = bytesOf("publicKey", input.publicKey);
    const message = messageOf("message", input.message);
    const signature = bytesOf("signature", input.signature);
    return (
      publicKey.length === POINT_SIZE &&
      signature.length === SIGNATURE_SIZE &&
      this.#core.call("verify", signature, publicKey, message, message.length) === Status.OK
    );
  }

  /** The suite CURVE9767_XOF:SHAKE-256_ICART_RO_. */
  hashToCurve(input: { dst: Message; message: Message }): Uint8Array<ArrayBuffer> {
    return hashWith(this.#core, "hash_to_curve", POINT_SIZE, input);
  }
}
