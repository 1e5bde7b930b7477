// "curvet/bls12-381", over wasm/exports/bls12-381.c.
import builds from "wasm:bls12-381";
import { type Message, bytesOf, dstOf, listOf, messageOf, randomBytes } from "../bytes.js";
import { CurvetError } from "../error.js";
import { type HashInput, choose, hashWith } from "../suites.js";
import type { Argument, Instance } from "../wasm/instance.js";
import { type LoadOptions, load } from "../wasm/load.js";
import { Status } from "../wasm/status.js";

/** In the order of their numbers in core/include/curvet/bls.h. */
const VARIANTS = [
  "minpk",
  "minsig",
  "nonstandard-swiftec-minpk",
  "nonstandard-swiftec-minsig",
] as const;
const SCHEMES = ["basic", "aug", "pop"] as const;
const BATCH_SEED_SIZE = 32;

const SUITES = {
  "BLS12381G1_XMD:SHA-256_SSWU_RO_": { group: "g1", size: 48, map: 0 },
  "BLS12381G1_XMD:SHA-256_SSWU_NU_": { group: "g1", size: 48, map: 1 },
  "BLS12381G1_XMD:SHA-256_SWIFTEC_RO_": { group: "g1", size: 48, map: 2 },
  "BLS12381G2_XMD:SHA-256_SSWU_RO_": { group: "g2", size: 96, map: 0 },
  "BLS12381G2_XMD:SHA-256_SSWU_NU_": { group: "g2", size: 96, map: 1 },
  "BLS12381G2_XMD:SHA-256_SWIFTEC_RO_": { group: "g2", size: 96, map: 2 },
};

export type Suite = keyof typeof SUITES;
export type PopAlgorithm = `bls12-381-${(typeof VARIANTS)[number]}-pop`;
export type Algorithm = `bls12-381-${(typeof VARIANTS)[number]}-${(typeof SCHEMES)[number]}`;

export interface Scheme<Name = Algorithm> {
  algorithm: Name;
  /** Replaces the domain separation tag of the CFRG's draft. */
  dst?: Message;
}

export interface Signed {
  publicKey: Uint8Array;
  message: Message;
  signature: Uint8Array;
}

const ALGORITHMS = new Map<string, [variant: number, scheme: number]>(
  VARIANTS.flatMap((variant, i) =>
    SCHEMES.map((scheme, j) => [`bls12-381-${variant}-${scheme}`, [i, j]]),
  ),
);

function numbersOf(algorithm: string, ending = ""): [variant: number, scheme: number] {
  const numbers = ALGORITHMS.get(algorithm);
  if (numbers && algorithm.endsWith(ending)) return numbers;
  const known = [...ALGORITHMS.keys()].filter((name) => name.endsWith(ending));
  throw CurvetError.invalid("algorithm", `must be one of ${known.join(", ")}`);
}

const keysOf = (keys: readonly Uint8Array[]) =>
  listOf("publicKeys", keys).map((key) => bytesOf("publicKeys", key));

/** In every check, a malformed key or signature, the identity as a key, or no keys gives false. */
export class Bls12381 {
  readonly #core: Instance;

  private constructor(core: Instance) {
    this.#core = core;
  }

  static async load(options: LoadOptions = {}): Promise<Bls12381> {
    return new Bls12381((await load(builds, "bls12_381_hash_to_g1", options)).instance);
  }

  /** Gives the compressed point. */
  hashToCurve(input: HashInput<Suite>): Uint8Array<ArrayBuffer> {
    const { group, size, map } = choose("suite", SUITES, input.suite);
    return hashWith(this.#core, `bls12_381_hash_to_${group}`, size, input, map);
  }

  verify(input: Scheme & Signed): boolean {
    return this.#check("verify", input, [
      bytesOf("signature", input.signature),
      messageOf("message", input.message),
      bytesOf("publicKey", input.publicKey),
    ]);
  }

  /** Whether each of `publicKeys` signed the message at the same index. */
  aggregateVerify(
    input: Scheme & {
      publicKeys: readonly Uint8Array[];
      messages: readonly Message[];
      signature: Uint8Array;
    },
  ): boolean {
    const keys = keysOf(input.publicKeys);
    const messages = listOf("messages", input.messages).map((m) => messageOf("messages", m));
    if (messages.length !== keys.length) {
      throw CurvetError.invalid("messages", "must be as many as publicKeys");
    }
    const list = [bytesOf("signature", input.signature), ...messages, ...keys];
    return this.#check("aggregate_verify", input, list, keys.length);
  }

  /** Whether all of `publicKeys` signed `message`. Each must have passed `verifyPossession`. */
  fastAggregateVerify(
    input: Scheme<PopAlgorithm> & {
      publicKeys: readonly Uint8Array[];
      message: Message;
      signature: Uint8Array;
    },
  ): boolean {
    numbersOf(input.algorithm, "-pop");
    const keys = keysOf(input.publicKeys);
    const signed = [bytesOf("signature", input.signature), messageOf("message", input.message)];
    return this.#check("fast_aggregate_verify", input, [...signed, ...keys], keys.length);
  }

  /** What `verify` gives for each item, in less time if most are valid. */
  verifyBatch(input: Scheme & { items: readonly Signed[] }): boolean[] {
    const list = listOf("items", input.items).flatMap((item) => [
      bytesOf("publicKey", item?.publicKey),
      messageOf("message", item.message),
      bytesOf("signature", item.signature),
    ]);
    const count = input.items.length;
    const results = new Uint32Array(count).fill(~Status.OK);
    const output = new Uint8Array(results.buffer);
    const workspace = this.#core.call("batch_memory_size", count);
    const seed = randomBytes(BATCH_SEED_SIZE);
    this.#check("verify_batch", input, list, count, { output }, seed, { workspace });
    return Array.from(results, (status) => status === Status.OK);
  }

  verifyPossession(input: {
    algorithm: PopAlgorithm;
    publicKey: Uint8Array;
    proof: Uint8Array;
  }): boolean {
    const [variant] = numbersOf(input.algorithm, "-pop");
    const list = [bytesOf("publicKey", input.publicKey), bytesOf("proof", input.proof)];
    return this.#core.call("verify_possession", variant, { list }) === Status.OK;
  }

  #check(name: string, { algorithm, dst }: Scheme, strings: Uint8Array[], ...more: Argument[]) {
    const list = [dst === undefined ? new Uint8Array() : dstOf(dst), ...strings];
    return this.#core.call(name, ...numbersOf(algorithm), { list }, ...more) === Status.OK;
  }
}
