// The PIN tokens that this browser keeps. docs/storage.md gives the format. Nothing in it can test
// a PIN: every PIN looks right here.
import { textOf, toBase64 } from "../bytes.js";
import { CurvetError } from "../error.js";
import { type TokenStorage, foldUsername } from "../known-clients.js";
import { Reply } from "../rpc.js";
import { CREDENTIAL_ID_SIZE, type Credential, TOKEN_SIZE, damagedToken, isMode } from "./core.js";

const VERSION = 1;

function credentialOf(stored: Reply): Credential {
  const mode = stored.text("mode");
  if (!isMode(mode)) throw damagedToken();
  return {
    realm: stored.text("realm"),
    userId: stored.text("userId"),
    credentialId: stored.bytes("credentialId", CREDENTIAL_ID_SIZE),
    mode,
    token: stored.bytes("token", TOKEN_SIZE),
  };
}

const storageFailed = (cause: unknown) =>
  new CurvetError(
    "STORAGE_FAILED",
    "A PIN needs storage that lasts. Allow localStorage, or pass `storage`.",
    { cause },
  );

/** A user has one token, or more while an enrolment is under way or was cut short. */
export class TokenStore {
  readonly #server: string;
  readonly #storage: TokenStorage | undefined;

  constructor(server: string, storage?: TokenStorage) {
    this.#server = server;
    this.#storage = storage;
  }

  /** The newest first. */
  async read(username: string): Promise<Credential[]> {
    const key = this.#key(username);
    let text;
    try {
      text = await this.#open().getItem(key);
    } catch (cause) {
      throw storageFailed(cause);
    }
    if (!text) return [];
    try {
      const stored = new Reply(JSON.parse(text));
      if (stored.integer("version") === VERSION) return stored.messages("tokens").map(credentialOf);
    } catch {
      throw damagedToken();
    }
    throw new CurvetError("UNSUPPORTED", "The PIN token was stored by a newer curvet package.");
  }

  async write(username: string, credentials: Credential[]): Promise<void> {
    const key = this.#key(username);
    const tokens = credentials.map(({ credentialId, token, ...names }) => ({
      ...names,
      credentialId: toBase64(credentialId),
      token: toBase64(token),
    }));
    const text = tokens.length ? JSON.stringify({ version: VERSION, tokens }) : "";
    try {
      await this.#open().setItem(key, text);
    } catch (cause) {
      throw storageFailed(cause);
    }
  }

  #open(): TokenStorage {
    return this.#storage ?? window.localStorage;
  }

  #key(username: string): string {
    return `curvet:pin:${this.#server}:${foldUsername(textOf("username", username))}`;
  }
}
