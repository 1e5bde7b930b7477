import { textOf, toBase64 } from "./bytes.js";
import type { KnownClients } from "./known-clients.js";
import { Exchange } from "./opaque.js";
import type { Rpc } from "./rpc.js";
import type { Loaded } from "./wasm/load.js";

export interface LoginOptions {
  /** Case and surrounding space do not matter. */
  username: string;
  /** 1 to 1,024 bytes of UTF-8. It is put in Unicode NFC, and is never sent. */
  password: string;
  signal?: AbortSignal;
}

export interface RegisterOptions extends LoginOptions {
  /** Required unless the server's sign-up is open. */
  ticket?: string;
}

export interface Registration {
  /** 64 secret bytes that the server never sees. Each login with this password gives the same. */
  exportKey: Uint8Array<ArrayBuffer>;
}

export interface Session extends Registration {
  /** A JWT for your backend, which checks it against the server's /.well-known/jwks.json. */
  token: string;
  expireTime: Date;
}

export class PasswordClient {
  readonly #rpc: Rpc;
  readonly #core: Loaded;
  readonly #knownClients: KnownClients;

  /** @internal */
  constructor(rpc: Rpc, core: Loaded, knownClients: KnownClients) {
    this.#rpc = rpc;
    this.#core = core;
    this.#knownClients = knownClients;
  }

  /** Creates an account. It does not log in. */
  async register({ username, password, ticket, signal }: RegisterOptions): Promise<Registration> {
    textOf("username", username);
    const exchange = new Exchange(this.#core, password);
    try {
      const registrationRequest = toBase64(exchange.startRegistration());
      const request = { username, registrationRequest, ticket };
      const reply = await this.#rpc.call("PasswordService/StartRegistration", request, signal);
      const flowId = reply.text("flowId");
      const { record, exportKey } = await exchange.finishRegistration(reply, signal);
      const registrationRecord = toBase64(record);
      const finish = { flowId, registrationRecord };
      await this.#rpc.call("PasswordService/FinishRegistration", finish, signal);
      return { exportKey };
    } finally {
      exchange.wipe();
    }
  }

  /** Fails with INVALID_CREDENTIALS for a wrong password and an unknown user alike. */
  async login({ username, password, signal }: LoginOptions): Promise<Session> {
    const knownClientToken = await this.#knownClients.get(textOf("username", username));
    const exchange = new Exchange(this.#core, password);
    try {
      const request = { username, ke1: toBase64(exchange.startLogin()), knownClientToken };
      const reply = await this.#rpc.call("PasswordService/StartLogin", request, signal);
      const flowId = reply.text("flowId");
      const { ke3, exportKey } = await exchange.finishLogin(reply, signal);
      const finish = { flowId, ke3: toBase64(ke3) };
      const result = await this.#rpc.call("PasswordService/FinishLogin", finish, signal);
      const earned = result.optionalText("knownClientToken");
      if (earned) await this.#knownClients.set(username, earned);
      const session = result.message("session");
      return { token: session.text("token"), expireTime: session.time("expireTime"), exportKey };
    } finally {
      exchange.wipe();
    }
  }
}
