// Browsers for PIN login, each with storage of its own and a network that a test can bend.
import { succeeds } from "./calls.mjs";
import { importPackage } from "./wasm.mjs";

const { PinClient } = await importPackage("curvet/pin");

export const PIN = "048213";
export const NEW_PIN = "9073";

export const claimsOf = ({ token }) => JSON.parse(Buffer.from(token.split(".")[1], "base64url"));

export const invite = (server, username, more) =>
  succeeds(server.call("PinService/InviteUser", { username, create: true, ...more }));

export const browsersOf = async (server, username) =>
  (await succeeds(server.call("PinService/ListUserBrowsers", { username }))).browsers;

/** `hooks[METHOD](request, send)` stands in for that call, and returns the reply. */
export async function newBrowser({ url }, items = new Map()) {
  const hooks = {};
  const wire = [];
  const storage = {
    getItem: (key) => items.get(key),
    setItem: (key, text) => items.set(key, text),
  };
  async function bentFetch(target, init) {
    let status = 200;
    const send = async (request) => {
      const response = await fetch(target, { ...init, body: JSON.stringify(request) });
      status = response.status;
      return response.json();
    };
    const request = JSON.parse(init.body);
    const method = target.split("/").at(-1);
    const reply = await (hooks[method] ?? send)(request, send);
    wire.push({ method, request, reply, status });
    return Response.json(reply, { status });
  }
  const pin = await PinClient.connect({ url, storage, fetch: bentFetch });
  return { pin, items, hooks, wire };
}

export async function enrolledBrowser(server, username, options) {
  const browser = await newBrowser(server);
  const { invitation, userId } = await invite(server, username);
  const enrollment = await browser.pin.enroll({ invitation, pin: PIN, ...options });
  const logIn = (pin = PIN) => browser.pin.login({ username, pin });
  return { ...browser, ...enrollment, userId, logIn };
}
