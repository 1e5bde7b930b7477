// What the page does with a session: shows it, and presents its token to the backend.
import type { Session } from "curvet";
import { byId, describe, show } from "./dom.js";

let token: string | undefined;

const CLAIMS: Record<string, string> = {
  sub: "you",
  iss: "issuer",
  aud: "audience",
  amr: "how you logged in",
};

function remark(name: string, value: unknown): string {
  const isTime = ["exp", "iat", "nbf", "auth_time"].includes(name);
  return isTime ? new Date(Number(value) * 1000).toLocaleTimeString() : (CLAIMS[name] ?? "");
}

/** For display only. Trusting a token is the backend's job. */
function claimsOf(jwt: string): object {
  const base64 = (jwt.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(bytes)) as object;
}

function setToken(next: string | undefined): void {
  token = next;
  byId("session").hidden = !token;
  byId("flows").hidden = !!token;
  show(byId("route-result"), "");
}

export function openSession(username: string, session: Session): void {
  setToken(session.token);
  const start = Array.from(session.exportKey.subarray(0, 8), (byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  byId("export-key").textContent = `${start.join(" ")} …`;
  byId("claims").replaceChildren(...describe(claimsOf(session.token), remark));
  byId("session-title").textContent = `Logged in as ${username}`;
  byId("session-title").focus();
}

async function callRoute(): Promise<void> {
  const result = byId("route-result");
  try {
    const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch("/api/me", { headers });
    show(result, `${response.status} ${await response.text()}`, { failed: !response.ok });
  } catch {
    show(result, "The backend did not answer. Is the demo still running?", { failed: true });
  }
}

export function setUpSession(): void {
  byId("call-route").onclick = callRoute;
  byId("log-out").onclick = () => {
    setToken(undefined);
    show(byId("status"), "The page has forgotten the token.");
    byId("flows").querySelector<HTMLElement>("form:not([hidden]) input")?.focus();
  };
}
