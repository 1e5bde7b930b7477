// The client's half of the protocol, over wasm/exports/pin.c.
import { randomBytes, wipe } from "../bytes.js";
import { CurvetError } from "../error.js";
import { type Reply, badResponse } from "../rpc.js";
import type { Instance } from "../wasm/instance.js";
import { Status, expectOk } from "../wasm/status.js";

/** `experimental-unbalanced` spares the client a pairing, and has had no outside review. */
export type PinMode = "balanced" | "experimental-unbalanced";

export const MODES = {
  balanced: { code: 0x42, name: "PIN_MODE_BALANCED", requestSize: 48, replySize: 144 },
  "experimental-unbalanced": {
    code: 0x55,
    name: "PIN_MODE_EXPERIMENTAL_UNBALANCED",
    requestSize: 96,
    replySize: 576,
  },
} as const;

export const isMode = (mode: unknown): mode is PinMode => Object.hasOwn(MODES, String(mode));

export const CREDENTIAL_ID_SIZE = 16;
export const TOKEN_SIZE = 48;
const VERIFIER_SIZE = 96;
const PROOF_SIZE = 32;
const HINT_SIZE = 576;
const SEAL_OVERHEAD = 16;
const NONCE_SIZE = 48;

export interface Identity {
  realm: string;
  userId: string;
  credentialId: Uint8Array;
}

export interface Credential extends Identity {
  mode: PinMode;
  token: Uint8Array;
}

const utf8 = (text: string) => new TextEncoder().encode(text);

const namesOf = ({ realm, userId, credentialId }: Identity) => ({
  list: [utf8(realm), utf8(userId), credentialId],
});

export const damagedToken = () =>
  new CurvetError("TOKEN_UNREADABLE", "The stored PIN token is damaged. Enrol again.");

/** A PIN is text, since a number would lose its leading zeros. */
export function pinOf(field: string, pin: unknown): string {
  if (typeof pin === "string" && /^[0-9]{4,8}$/.test(pin)) return pin;
  throw CurvetError.invalid(field, "must be a string of 4 to 8 digits");
}

export class Core {
  readonly #instance: Instance;

  constructor(instance: Instance) {
    this.#instance = instance;
  }

  isCommon(pin: string): boolean {
    return this.#using([utf8(pin)], (digits) =>
      Boolean(this.#instance.call("is_common", digits, pin.length)),
    );
  }

  selfIssue(identity: Identity, pin: string): { token: Uint8Array; verifier: Uint8Array } {
    const token = new Uint8Array(TOKEN_SIZE);
    const verifier = new Uint8Array(VERIFIER_SIZE);
    const args = [{ output: token }, { output: verifier }, namesOf(identity)];
    const status = this.#using([utf8(pin), randomBytes(NONCE_SIZE)], (digits, random) =>
      this.#instance.call("self_issue", ...args, digits, pin.length, random),
    );
    if (status !== Status.OK) throw badResponse("the realm or the user's ID is too long");
    return { token, verifier };
  }

  /** Wipes the shares. */
  tokenFromShares(identity: Identity, pin: string, shares: Uint8Array[]): Uint8Array {
    const token = new Uint8Array(TOKEN_SIZE);
    const joined = new Uint8Array(shares.length * TOKEN_SIZE);
    shares.forEach((share, i) => joined.set(share, i * TOKEN_SIZE));
    wipe(...shares);
    const args = [shares.length, namesOf(identity)];
    const status = this.#using([utf8(pin), joined], (digits, secret) =>
      this.#instance.call(
        "token_from_shares",
        { output: token },
        secret,
        ...args,
        digits,
        pin.length,
      ),
    );
    if (status !== Status.OK) throw badResponse("an issuer's share is not a valid point");
    return token;
  }

  /** Runs one login over the two calls, and returns the server's decrypted message. */
  async logIn(
    credential: Credential,
    pin: string,
    start: (request: Uint8Array) => Promise<Reply>,
    finish: (started: Reply, proof: Uint8Array) => Promise<Reply>,
  ): Promise<string> {
    const core = this.#instance;
    const { code, requestSize, replySize } = MODES[credential.mode];
    const names = namesOf(credential);
    const state = { output: new Uint8Array(core.call("pin_client_size")) };
    try {
      const request = new Uint8Array(requestSize);
      const args = [state, { output: request }, names, code, credential.token];
      const status = this.#using([utf8(pin), randomBytes(2 * NONCE_SIZE)], (digits, random) =>
        core.call("start", ...args, digits, pin.length, random),
      );
      if (status !== Status.OK) throw damagedToken();

      const started = await start(request);
      const proof = new Uint8Array(PROOF_SIZE);
      const reply = started.bytes("reply", replySize);
      if (core.call("prove", state, { output: proof }, names, code, reply) !== Status.OK) {
        throw badResponse("reply holds an invalid group element");
      }

      const finished = await finish(started, proof);
      const serverProof = finished.bytes("proof", PROOF_SIZE);
      const sealed = finished.bytes("sealedResult");
      const message = new Uint8Array(Math.max(sealed.length - SEAL_OVERHEAD, 0));
      if (core.call("finish", state, { output: message }, serverProof, sealed, sealed.length)) {
        throw badResponse("the server did not prove that it knows this browser");
      }
      return this.#using([message], (bytes) => new TextDecoder().decode(bytes));
    } finally {
      wipe(state.output);
    }
  }

  recover(credential: Credential, reply: Reply): string {
    const scratch = { workspace: this.#instance.call("recovery_scratch_size") };
    return this.#using([reply.bytes("hint", HINT_SIZE), new Uint8Array(8)], (hint, found) => {
      const args = [{ output: found }, namesOf(credential), credential.token, hint];
      // Most PINs have at most six digits, and eight take ten times as long.
      for (const digits of [6, 8]) {
        const status = this.#instance.call("recover", ...args, digits, scratch);
        if (status === Status.BAD_TAG || status === Status.BAD_POINT) continue;
        expectOk(status);
        return new TextDecoder().decode(found).replaceAll("\0", "");
      }
      throw badResponse("hint does not fit this browser's token");
    });
  }

  /** Wipes `secrets` once `use` is done with them. */
  #using<Secrets extends [Uint8Array, ...Uint8Array[]], Result>(
    secrets: Secrets,
    use: (...secrets: Secrets) => Result,
  ): Result {
    try {
      return use(...secrets);
    } finally {
      wipe(...secrets);
    }
  }
}
