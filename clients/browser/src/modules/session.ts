// Keeps a user logged in across reloads, tabs and a bad network.
import { fromBase64, textOf } from "../bytes.js";
import { CurvetError } from "../error.js";
import { Reply, Rpc, type ServerOptions } from "../rpc.js";
import { SessionClient, type Tokens } from "../sessions.js";
import { SharedRecord } from "../shared-record.js";

export { CurvetError };

/** Who is logged in. */
export interface Login {
  /** The session's ID: the token's `sid`. */
  id: string;
  /** The token's `sub`. */
  userId: string;
  /** As given to `start` or `rename`, for display. */
  username: string;
  /** The JWT for your backend. */
  token: string;
}

// docs/internals/formats.md describes these two, which are stored.
interface Kept extends Login {
  refreshToken: string;
  /** By this browser's clock, in milliseconds, so that a wrong clock does no harm. */
  receiveTime: number;
  lifetime: number;
}
interface State {
  login?: Kept;
  /** The refresh tokens of logouts that the server has not confirmed. */
  ending: string[];
}

const LONGEST_PAUSE = 30_000;

function keptOf({ token, refreshToken }: Omit<Tokens, "expireTime">, username: string): Kept {
  textOf("refreshToken", refreshToken);
  try {
    const payload = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const claims = new Reply(JSON.parse(new TextDecoder().decode(fromBase64(payload))));
    const [id, userId] = [claims.text("sid"), claims.text("sub")];
    const lifetime = 1000 * (claims.integer("exp") - claims.integer("iat"));
    return { id, userId, username, token, refreshToken, receiveTime: Date.now(), lifetime };
  } catch {
    throw CurvetError.invalid("token", "is not a user's login token");
  }
}

/** The milliseconds until only that share of its lifetime is left. None if the clock went back. */
function timeUntil({ receiveTime, lifetime }: Kept, share: number): number {
  const age = Date.now() - receiveTime;
  return age < 0 ? 0 : (1 - share) * lifetime - age;
}
const timeToRenewal = (kept: Kept) => timeUntil(kept, 1 / 4);
const isUsable = (kept: Kept) => timeUntil(kept, 1 / 16) > 0;

const loginOf = (kept: Kept | undefined): Login | undefined =>
  kept && { id: kept.id, userId: kept.userId, username: kept.username, token: kept.token };

/** One session for each server, shared by the tabs of this origin. Make one in each tab. */
export class SessionManager {
  readonly #name: string;
  readonly #timeout: number;
  readonly #sessions: SessionClient;
  readonly #state: SharedRecord<State>;
  readonly #otherTabs: BroadcastChannel;
  readonly #closed = new AbortController();
  /** Each listener, and what it heard last. */
  readonly #listeners = new Map<(login: Login | undefined) => void, string | undefined>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #tending = false;
  #failures = 0;

  /** Fails with UNSUPPORTED outside a page that came by HTTPS or from localhost. */
  constructor(options: ServerOptions) {
    const rpc = new Rpc(options);
    if (!globalThis.navigator?.locks || !globalThis.indexedDB) {
      throw new CurvetError("UNSUPPORTED", "A session needs a page on HTTPS or on localhost.");
    }
    this.#name = `curvet:session:${rpc.url}`;
    this.#timeout = rpc.timeout;
    this.#sessions = new SessionClient(rpc);
    this.#state = new SharedRecord(this.#name);
    this.#otherTabs = new BroadcastChannel(this.#name);
    const wake = () => this.#wake();
    this.#otherTabs.onmessage = wake;
    // Timers stand still while a machine sleeps, and a cached page hears no message.
    for (const event of ["online", "focus", "pageshow", "visibilitychange"]) {
      addEventListener(event, wake, { signal: this.#closed.signal });
    }
    wake();
  }

  /** Keeps what a login gave. The session that was kept before is logged out. */
  async start(tokens: Omit<Tokens, "expireTime"> & { username?: string }): Promise<void> {
    const next = keptOf(tokens ?? {}, tokens?.username ?? "");
    await this.#change(({ login, ending }) => {
      // The refresh token that is kept may be newer than the caller's.
      if (login?.id === next.id) return { login, ending };
      return { login: next, ending: login ? [...ending, login.refreshToken] : ending };
    });
  }

  /** Changes only the name that is kept for display. */
  async rename(username: string): Promise<void> {
    textOf("username", username);
    await this.#change(({ login, ending }) => ({ login: login && { ...login, username }, ending }));
  }

  /**
   * Call it before each request. It gives `undefined` if the user must log in. If the token has
   * expired and the server cannot be reached, it fails, and the user stays logged in.
   */
  async current(): Promise<Login | undefined> {
    const { login } = await this.#read();
    return !login || isUsable(login) ? loginOf(login) : this.#renew(login);
  }

  /** Gets a new token now, as after a backend has refused one. That shows if the session has ended. */
  async renew(): Promise<Login | undefined> {
    const { login } = await this.#read();
    return login && this.#renew(login);
  }

  /**
   * Logs every tab out at once. Gives false if the server could not be told yet. It is then told as
   * soon as it can be, by any tab, also after a reload.
   */
  async logout(): Promise<boolean> {
    await this.#change(({ login, ending }) => ({
      ending: login ? [...ending, login.refreshToken] : ending,
    }));
    return this.#tellOfLogouts().then(
      () => true,
      () => false,
    );
  }

  /**
   * Calls `listener` soon, and then at each login, renewal and logout, in any tab. Its token may
   * have expired: use that of `current`. Returns the function that ends this.
   */
  subscribe(listener: (login: Login | undefined) => void): () => void {
    this.#listeners.set(listener, undefined);
    this.#wake();
    return () => void this.#listeners.delete(listener);
  }

  /** Stops this tab's renewals and listeners. The user stays logged in. */
  close(): void {
    this.#closed.abort();
    this.#otherTabs.close();
    this.#listeners.clear();
    clearTimeout(this.#timer);
  }

  async #read(): Promise<State> {
    const state = (await this.#state.read()) ?? { ending: [] };
    const login = loginOf(state.login);
    const news = JSON.stringify(login ?? null);
    for (const [listener, heard] of this.#listeners) {
      if (heard === news) continue;
      this.#listeners.set(listener, news);
      queueMicrotask(() => listener(login)); // so that its errors are not ours
    }
    return state;
  }

  async #change(edit: (state: State) => State): Promise<State> {
    await this.#state.change((state) => edit(state ?? { ending: [] }));
    if (!this.#closed.signal.aborted) this.#otherTabs.postMessage(null);
    this.#wake();
    return this.#read();
  }

  // Tabs take turns, and one that finds the work done takes its result. A login or a logout waits
  // for no turn, so a reply counts only if what it answers is still kept.
  async #renew(stale: Kept): Promise<Login | undefined> {
    const inTurn = async () => {
      const { login } = await this.#read();
      if (!login || (login.token !== stale.token && isUsable(login))) return login;
      let next: Kept | undefined;
      try {
        next = keptOf(await this.#sessions.refresh(login), login.username);
      } catch (error) {
        const reason = error instanceof CurvetError ? error.reason : "";
        if (reason !== "SESSION_ENDED" && reason !== "REFRESH_TOKEN_REUSED") throw error;
      }
      const state = await this.#change(({ login: now, ending }) => {
        if (now?.refreshToken !== login.refreshToken) return { login: now, ending };
        return { login: next && { ...next, username: now.username }, ending };
      });
      return state.login;
    };
    const signal = AbortSignal.timeout(this.#timeout);
    try {
      return loginOf(await navigator.locks.request(this.#name, { signal }, inTurn));
    } catch (cause) {
      if (cause instanceof CurvetError) throw cause;
      throw new CurvetError("NETWORK_ERROR", "Another tab is waiting for the server.", { cause });
    }
  }

  async #tellOfLogouts(): Promise<void> {
    for (const refreshToken of (await this.#read()).ending) {
      await this.#sessions.logout({ refreshToken });
      await this.#change(({ login, ending }) => ({
        login,
        ending: ending.filter((other) => other !== refreshToken),
      }));
    }
  }

  /** Listeners hear at once, even while a call is under way. */
  #wake(): void {
    if (this.#closed.signal.aborted) return;
    if (this.#tending) this.#read().catch(() => undefined);
    else void this.#tend();
  }

  /** Does what is due, and sets the timer. A failure only puts the next try off. */
  async #tend(): Promise<void> {
    this.#tending = true;
    clearTimeout(this.#timer);
    let pause;
    try {
      const { login } = await this.#read();
      if (login && timeToRenewal(login) <= 0) await this.#renew(login);
      await this.#tellOfLogouts();
      const next = await this.#read();
      pause = next.ending.length > 0 ? 0 : next.login ? timeToRenewal(next.login) : Infinity;
      this.#failures = 0;
    } catch {
      pause = Math.min(500 * 2 ** this.#failures++, LONGEST_PAUSE) * (0.5 + Math.random() / 2);
    }
    this.#tending = false;
    if (this.#closed.signal.aborted) return;
    this.#timer = setTimeout(() => this.#wake(), Math.min(pause, LONGEST_PAUSE));
  }
}
