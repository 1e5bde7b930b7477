// The client's half of OPAQUE (RFC 9807), over wasm/exports/login.c.
import { randomBytes, textOf, wipe } from "./bytes.js";
import { CurvetError } from "./error.js";
import { type Reply, badResponse } from "./rpc.js";
import type { Loaded } from "./wasm/load.js";
import { Status, expectOk } from "./wasm/status.js";
import { callInWorker, warmUp } from "./worker/thread.js";

/** From core/include/curvet/opaque.h. */
const SIZE = {
  request: 32,
  response: 64,
  record: 192,
  ke1: 96,
  ke2: 320,
  ke3: 64,
  key: 64,
  startRegistrationRandom: 64,
  finishRegistrationRandom: 32,
  startLoginRandom: 128,
};
const DEFAULT_BINDING = 0;
const MAX_PASSWORD_SIZE = 1024;

/** Lower costs would let a false server crack the password cheaply; higher ones stall the page. */
const KSF_RANGES = {
  memoryKib: [19 * 1024, 1024 * 1024],
  passes: [2, 10],
  lanes: [1, 255],
} as const;

function costsOf(ksf: Reply): number[] {
  return Object.entries(KSF_RANGES).map(([name, [floor, ceiling]]) => {
    const cost = ksf.integer(name);
    if (cost >= floor && cost <= ceiling) return cost;
    throw new CurvetError(
      "KSF_OUT_OF_RANGE",
      `The server asks for Argon2id with ${name} ${cost}; it must be ${floor} to ${ceiling}.`,
    );
  });
}

function checkElements(status: number): void {
  if (status === Status.BAD_POINT) throw badResponse("it holds an invalid group element");
  expectOk(status);
}

/** One registration or one login. Call `wipe` when it is over, however it ended. */
export class Exchange {
  readonly #core: Loaded;
  readonly #password: Uint8Array;
  readonly #state: Uint8Array;
  readonly #stretched = new Uint8Array(SIZE.key);

  constructor(core: Loaded, password: string, field = "password") {
    this.#core = core;
    this.#password = new TextEncoder().encode(textOf(field, password).normalize("NFC"));
    if (this.#password.length === 0 || this.#password.length > MAX_PASSWORD_SIZE) {
      throw CurvetError.invalid(field, `must be 1 to ${MAX_PASSWORD_SIZE} bytes`);
    }
    this.#state = new Uint8Array(core.instance.call("opaque_client_size"));
  }

  startRegistration(): Uint8Array {
    return this.#start("start_registration", SIZE.request, SIZE.startRegistrationRandom);
  }

  startLogin(): Uint8Array {
    return this.#start("start_login", SIZE.ke1, SIZE.startLoginRandom);
  }

  async finishRegistration(reply: Reply, signal?: AbortSignal) {
    const response = reply.bytes("registrationResponse", SIZE.response);
    await this.#stretch(response, reply.message("ksf"), signal);
    const record = new Uint8Array(SIZE.record);
    const exportKey = new Uint8Array(SIZE.key);
    checkElements(
      this.#core.instance.call(
        "finish_registration",
        ...[this.#state, record, exportKey].map((output) => ({ output })),
        response,
        this.#stretched,
        DEFAULT_BINDING,
        randomBytes(SIZE.finishRegistrationRandom),
      ),
    );
    return { record, exportKey };
  }

  async finishLogin(reply: Reply, signal?: AbortSignal) {
    const ke2 = reply.bytes("ke2", SIZE.ke2);
    await this.#stretch(ke2, reply.message("ksf"), signal);
    const ke3 = new Uint8Array(SIZE.ke3);
    const sessionKey = new Uint8Array(SIZE.key);
    const exportKey = new Uint8Array(SIZE.key);
    const status = this.#core.instance.call(
      "finish_login",
      ...[this.#state, ke3, sessionKey, exportKey].map((output) => ({ output })),
      ke2,
      this.#stretched,
      DEFAULT_BINDING,
    );
    wipe(sessionKey);
    if (status === Status.BAD_TAG) {
      throw new CurvetError("INVALID_CREDENTIALS", "Wrong username or password.");
    }
    checkElements(status);
    return { ke3, exportKey };
  }

  wipe(): void {
    wipe(this.#password, this.#state, this.#stretched);
  }

  #start(name: string, messageSize: number, randomSize: number): Uint8Array {
    warmUp();
    const message = new Uint8Array(messageSize);
    const random = randomBytes(randomSize);
    const outputs = [{ output: this.#state }, { output: message }];
    const password = this.#password;
    const status = this.#core.instance.call(name, ...outputs, password, password.length, random);
    wipe(random);
    expectOk(status);
    return message;
  }

  async #stretch(reply: Uint8Array, ksf: Reply, signal?: AbortSignal): Promise<void> {
    const { module, instance } = this.#core;
    const costs = costsOf(ksf);
    const secret = { output: this.#stretched };
    const password = this.#password;
    checkElements(
      instance.call("unblind", { output: this.#state }, secret, reply, password, password.length),
    );
    const workspace = instance.call("stretch_memory_size", ...costs);
    const args = [secret, ...costs, { workspace }, workspace];
    expectOk(await callInWorker(module, "stretch", args, signal));
  }
}
