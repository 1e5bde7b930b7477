/** The part of `localStorage` that curvet uses. Either method may be asynchronous. */
export interface TokenStorage {
  getItem(key: string): string | null | undefined | Promise<string | null | undefined>;
  setItem(key: string, value: string): unknown;
}

/** @internal Close to the server's normal form, so that "Ada " finds what "ada" earned. */
export const foldUsername = (username: string) =>
  username.trim().toUpperCase().toLowerCase().normalize("NFC");

/**
 * Keeps the token that a login earns. It gives this client password guesses of its own, so that
 * strangers cannot lock the user out. A login works without it, so failing storage is no error.
 */
export class KnownClients {
  readonly #server: string;
  readonly #storage: TokenStorage | undefined;
  readonly #unsaved = new Map<string, string>();

  constructor(server: string, storage?: TokenStorage) {
    this.#server = server;
    this.#storage = storage;
  }

  async get(username: string): Promise<string | undefined> {
    const key = this.#key(username);
    try {
      return this.#unsaved.get(key) ?? (await this.#open().getItem(key)) ?? undefined;
    } catch {
      return undefined;
    }
  }

  async set(username: string, token: string): Promise<void> {
    const key = this.#key(username);
    try {
      await this.#open().setItem(key, token);
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, token);
    }
  }

  /** Throws outside a page, and in one whose storage is blocked. */
  #open(): TokenStorage {
    return this.#storage ?? window.localStorage;
  }

  #key(username: string): string {
    return `curvet:known-client:${this.#server}:${foldUsername(username)}`;
  }
}
