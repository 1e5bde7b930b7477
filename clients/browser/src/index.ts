import builds from "wasm:login";
import { KnownClients } from "./known-clients.js";
import { PasswordClient } from "./password.js";
import { Rpc, type ServerOptions } from "./rpc.js";
import { SessionClient } from "./sessions.js";
import type { TokenStorage } from "./storage.js";
import { type LoadOptions, load } from "./wasm/load.js";

export { CurvetError, type Reason } from "./error.js";
export type {
  ChangeOptions,
  Credentials,
  LoginOptions,
  RegisterOptions,
  Registration,
  ResetOptions,
  SecondFactor,
  Session,
  UnlockOptions,
} from "./password.js";
export type {
  AccountOptions,
  LoginTokens,
  RefreshOptions,
  SessionInfo,
  TokenOptions,
  Tokens,
} from "./sessions.js";
export type { LoadOptions, PasswordClient, SessionClient, TokenStorage };

export interface ConnectOptions extends LoadOptions, ServerOptions {
  /** Keeps known-client tokens. By default `localStorage`, or memory where there is none. */
  storage?: TokenStorage;
}

/** A client of one curvet server. */
export class Curvet {
  readonly password: PasswordClient;
  readonly sessions: SessionClient;

  private constructor(rpc: Rpc, password: PasswordClient) {
    this.password = password;
    this.sessions = new SessionClient(rpc);
  }

  /** Loads the WebAssembly for password login. It sends nothing to the server. */
  static async connect(options: ConnectOptions): Promise<Curvet> {
    const rpc = new Rpc(options);
    const core = await load(builds, "opaque_client_size", options);
    const knownClients = new KnownClients(rpc.url, options.storage);
    return new Curvet(rpc, new PasswordClient(rpc, core, knownClients));
  }
}
