// PasswordService in memory, on an OPAQUE that we did not write.
import { client, ready, server } from "@serenity-kit/opaque";

await ready;

export const DEFAULT_KSF = { memoryKib: 65536, passes: 3, lanes: 4 };
export const CHEAPEST_KSF = { memoryKib: 19456, passes: 2, lanes: 1 };

/** The peer's name for the same costs. */
export const keyStretching = ({ memoryKib, passes, lanes }) => ({
  "argon2id-custom": { memory: memoryKib, iterations: passes, parallelism: lanes },
});

export const toPeer = (base64) => Buffer.from(base64, "base64").toString("base64url");
export const fromPeer = (base64url) => Buffer.from(base64url, "base64url").toString("base64");

/** Pass `fetch` to Curvet.connect. `edit(method, reply)` may replace each reply. */
export function peerServer({ ksf = CHEAPEST_KSF, edit = (method, reply) => reply } = {}) {
  const serverSetup = server.createSetup();
  const records = new Map();
  const requests = [];
  let logins = 0;
  const methods = {
    StartRegistration({ username, registrationRequest }) {
      const { registrationResponse } = server.createRegistrationResponse({
        serverSetup,
        userIdentifier: username,
        registrationRequest: toPeer(registrationRequest),
      });
      return { flowId: username, registrationResponse: fromPeer(registrationResponse), ksf };
    },
    FinishRegistration({ flowId, registrationRecord }) {
      records.set(flowId, toPeer(registrationRecord));
      return {};
    },
    StartLogin({ username, ke1 }) {
      const { serverLoginState, loginResponse } = server.startLogin({
        serverSetup,
        userIdentifier: username,
        registrationRecord: records.get(username),
        startLoginRequest: toPeer(ke1),
      });
      return { flowId: serverLoginState, ke2: fromPeer(loginResponse), ksf };
    },
    FinishLogin({ flowId, ke3 }) {
      server.finishLogin({ serverLoginState: flowId, finishLoginRequest: toPeer(ke3) });
      logins++;
      const session = { token: `token-${logins}`, expireTime: "2030-01-02T03:04:05Z" };
      return { session, knownClientToken: `known-${logins}` };
    },
  };

  async function fetch(url, { body }) {
    const method = url.split("/").at(-1);
    const request = JSON.parse(body);
    requests.push({ method, ...request });
    const reply = edit(method, methods[method](request));
    return reply instanceof Response ? reply : Response.json(reply);
  }
  return { url: "https://peer.invalid", fetch, requests };
}

/** Logs in with the peer's client. `call(method, request)` gives PasswordService's reply. */
export async function peerLogin(call, username, password) {
  const { clientLoginState, startLoginRequest } = client.startLogin({ password });
  const { flowId, ke2, ksf } = await call("StartLogin", {
    username,
    ke1: fromPeer(startLoginRequest),
  });
  const { finishLoginRequest, exportKey } = client.finishLogin({
    clientLoginState,
    loginResponse: toPeer(ke2),
    password,
    keyStretching: keyStretching(ksf),
  });
  const { session } = await call("FinishLogin", { flowId, ke3: fromPeer(finishLoginRequest) });
  return { session, exportKey: Buffer.from(exportKey, "base64url") };
}
