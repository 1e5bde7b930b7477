// Calls that must succeed, calls that must be refused, and @serenity-kit/opaque as a client.
import assert from "node:assert/strict";
import { client } from "@serenity-kit/opaque";
import { fromPeer, keyStretching, toPeer } from "./peer-server.mjs";

/** The reply of a call that must succeed. */
export async function succeeds(call) {
  const { status, body } = await call;
  assert.equal(status, 200, JSON.stringify(body));
  return body;
}

/** Checks a refusal's code and reason, and its field if one is given. */
export async function refused(call, code, reason, field) {
  const { body } = await call;
  const info = body.details?.find(({ type }) => type === "google.rpc.ErrorInfo").debug;
  assert.deepEqual([body.code, info?.reason], [code, reason], JSON.stringify(body));
  if (field) assert.equal(info.metadata.field, field);
  return body;
}

/** Calls PasswordService without a token. */
export const passwordCall = (server, method, request) =>
  server.call(`PasswordService/${method}`, request, { token: null });

export async function signUp(server, username, password, ticket) {
  const { clientRegistrationState, registrationRequest } = client.startRegistration({ password });
  const { flowId, registrationResponse, ksf } = await succeeds(
    passwordCall(server, "StartRegistration", {
      username,
      registrationRequest: fromPeer(registrationRequest),
      ticket,
    }),
  );
  const { registrationRecord } = client.finishRegistration({
    password,
    clientRegistrationState,
    registrationResponse: toPeer(registrationResponse),
    keyStretching: keyStretching(ksf),
  });
  return passwordCall(server, "FinishRegistration", {
    flowId,
    registrationRecord: fromPeer(registrationRecord),
  });
}

/** The request for FinishLogin. It lacks `ke3` if the client finds the password wrong. */
export async function startLogin(server, username, password, knownClientToken) {
  const { clientLoginState, startLoginRequest } = client.startLogin({ password });
  const { flowId, ke2, ksf } = await succeeds(
    passwordCall(server, "StartLogin", {
      username,
      ke1: fromPeer(startLoginRequest),
      knownClientToken,
    }),
  );
  const result = client.finishLogin({
    password,
    clientLoginState,
    loginResponse: toPeer(ke2),
    keyStretching: keyStretching(ksf),
  });
  return { flowId, ke3: result && fromPeer(result.finishLoginRequest) };
}

export const logIn = async (server, ...credentials) =>
  succeeds(passwordCall(server, "FinishLogin", await startLogin(server, ...credentials)));

/** Flags for open sign-up at the lowest Argon2id costs. */
export const QUICK_SIGNUP = ["--signup", "open", "--ksf-memory-kib", "19456", "--ksf-passes", "2"];
