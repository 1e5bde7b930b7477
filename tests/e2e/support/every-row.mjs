// Fills every table through the API, and later uses what it made.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { readFileSync, writeFileSync } from "node:fs";
import { decodeJwt } from "jose";
import { logIn, QUICK_SIGNUP, signUp, startLogin, succeeds } from "./calls.mjs";
import { selfSigned } from "./certificate.mjs";
import { newPath, startFleet } from "./devices.mjs";
import { newIssuer } from "./issuer.mjs";
import { cliFor, fileWith } from "./run.mjs";
import { base64 } from "./server.mjs";

export const PASSWORD = "correct horse battery staple";
const PIN = "048213";
const [ISSUER, CALLBACK] = ["https://auth.example", "https://app.example/callback"];
// Its mail server takes nothing, so that mail stays queued.
const refusing = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1").unref();
await once(refusing, "listening");
const PROVIDER = [`--public-url=${ISSUER}`, "--oidc-algorithm=ES256", `--mail-url=smtp://127.0.0.1:${refusing.address().port}`, "--mail-from=login@curvet.test"];
export const sign = (server, key, options) =>
  server.call("SigningService/Sign", { key, message: base64("a message") }, options);

/** A server and a bridge on `site`, which end with the test or with `stop`. */
export async function serve(t, { dataDir, database }, flags = []) {
  const fleet = await startFleet(t, { dataDir, database, flags: [...QUICK_SIGNUP, ...PROVIDER, ...flags] });
  const stop = async () => {
    await fleet.bridge.stop();
    await fleet.server.stop();
  };
  return { ...fleet, cli: cliFor(fleet.server), stop };
}

/** The ID token that an application gets for a login. */
async function logInTo({ clientId, clientSecret }, { url }, { accountToken }) {
  const adopted = await fetch(`${url}/account/login`, { method: "POST", headers: { origin: ISSUER, authorization: `Bearer ${accountToken}` } });
  const query = new URLSearchParams({ client_id: clientId, redirect_uri: CALLBACK, response_type: "code", scope: "openid email groups" });
  const { headers } = await fetch(`${url}/oidc/authorize?${query}`, { redirect: "manual", headers: { cookie: adopted.headers.get("set-cookie").split(";")[0] } });
  const code = new URL(headers.get("location")).searchParams.get("code");
  const body = new URLSearchParams({ grant_type: "authorization_code", code, redirect_uri: CALLBACK, client_id: clientId, client_secret: clientSecret });
  return decodeJwt((await (await fetch(`${url}/oidc/token`, { method: "POST", body })).json()).id_token);
}

/** Makes one of everything under `name`. The result is JSON. */
export async function populate(fleet, name) {
  const { server, cli } = fleet;
  const call = (method, request) => succeeds(server.call(method, request));
  await call("KeyService/CreateKey", { name, algorithm: "ed25519", requestId: name });
  await call("KeyService/RotateKey", { name });
  await call("KeyService/CreateKey", { name: `${name}-prf`, algorithm: "ristretto255-oprf" });
  await call("KeyService/SetJwks", { name, enabled: true });
  // A key with a second one for HMAC, and one with a certificate.
  const versions = [{ version: 3, privateKey: base64(randomBytes(32)), macKey: base64(randomBytes(32)) }];
  await call("KeyService/ImportKeyVersions", { name: `${name}-aes`, algorithm: "aes256-gcm", versions });
  const { ciphertext } = await call("EncryptionService/Encrypt", { key: `${name}-aes`, plaintext: base64(name) });
  const { mac } = await call("MacService/ComputeMac", { key: `${name}-aes`, message: "" });
  const { dir, cert } = await selfSigned();
  await cli.output(`key import ${name}-tls ${dir}/key.pem -a ecdsa-p256-sha256`);
  await cli.output(`key set-certificate ${name}-tls ${cert}`);
  const evaluation = { key: `${name}-prf`, inputs: [base64("an input")] };
  const { token, secret } = await call("AdminService/CreateToken", {
    actions: ["keys.sign"],
    keyPrefixes: [name],
    description: name,
  });

  const issuer = newIssuer();
  const spec = { ...issuer.spec(), actions: ["keys.sign"], keyPrefixes: [name] };
  const { role } = await call("WorkloadService/CreateRole", { name, spec });
  const workloadJwt = await issuer.jwt({ exp: Date.UTC(2200) / 1000, iat: undefined });

  await call("AdminService/CreateTicket", { username: `${name}-invited` });
  await succeeds(signUp(server, name, PASSWORD));
  const { session } = await logIn(server, name, PASSWORD);
  const unfinished = await startLogin(server, name, PASSWORD);

  await call("AdminService/UpdateUser", { username: name, email: `former-${name}@example.com`, groups: { names: ["staff"] } });
  await succeeds(server.call("AccountService/SetEmail", { email: `${name}@example.com` }, { token: session.accountToken }));
  const { link } = await call("AdminService/CreateLink", { username: name, kind: "KIND_VERIFY_EMAIL", noMail: true });
  await succeeds(server.call("AccountService/VerifyEmail", { ticket: link.split("ticket=")[1] }, { token: session.token }));
  const application = await call("ApplicationService/CreateApplication", { settings: { name, redirectUris: [CALLBACK], groups: ["staff"] } });
  await logInTo(application, server, session);

  const pinFile = newPath();
  const invitation = fileWith(await cli.output(`pin invite --user ${name}-pin --create`));
  await cli.output(`pin enroll ${pinFile} --invitation-file ${invitation}`, PIN);
  await succeeds(signUp(server, `${name}-both`, PASSWORD));
  const both = await logIn(server, `${name}-both`, PASSWORD);
  const asUser = `--token-file ${fileWith(both.session.accountToken)}`;
  const own = fileWith(await cli.output(`${asUser} pin invite`));
  await cli.output(`pin enroll ${newPath()} --invitation-file ${own}`, PIN);
  await cli.output(`${asUser} pin second-step on`);

  const device = await fleet.enrolled(name);
  await device.run("login");
  await device.run("enable-reports");
  await cli.output("device reports", await device.run("sign-report"));
  // Deleting it moves its report counters to their history, which it then finds again.
  await call("DeviceService/DeleteDevice", { id: name });
  await fleet.host.enrol(device, name);
  await device.run("login");
  await device.run("enable-reports");
  await call("DeviceService/CreatePairingCode", { id: `${name}-unpaired` });
  await call("DeviceService/CreateReplacementCode", { id: name });
  await device.run("send", "a reading");
  await call("MessageService/SendMessage", { deviceId: name, payload: base64("a command") });
  return {
    name,
    tokenId: token.id,
    token: secret,
    roleId: role.id,
    workloadJwt,
    signature: (await succeeds(sign(server, name))).signature,
    evaluation,
    encrypted: { ciphertext, mac, certificate: readFileSync(cert, "utf8") },
    evaluated: await call("OprfService/Evaluate", evaluation),
    application,
    session,
    unfinished,
    pinToken: readFileSync(pinFile, "utf8"),
    flash: base64(readFileSync(device.flash)),
  };
}

export const pinLogIn = ({ cli }, made) => cli.output(`pin login ${fileWith(made.pinToken)}`, PIN);

export function deviceOf(fleet, made) {
  const flash = newPath();
  writeFileSync(flash, Buffer.from(made.flash, "base64"));
  return fleet.simulate({ flash });
}

/** Fails unless all that `populate` made, and that does not expire, works as it did. */
export async function useAll(fleet, made) {
  const { server } = fleet;
  const { signature } = await succeeds(sign(server, made.name, { token: made.token }));
  assert.equal(signature, made.signature);
  if (made.workloadJwt) {
    const { secret } = await succeeds(server.call("WorkloadService/Login", { role: made.name, jwt: made.workloadJwt }, { token: null }));
    await succeeds(sign(server, made.name, { token: secret }));
  }
  const evaluated = await succeeds(server.call("OprfService/Evaluate", made.evaluation));
  assert.deepEqual(evaluated, made.evaluated);
  if (made.encrypted) {
    const [key, { ciphertext, mac, certificate }] = [`${made.name}-aes`, made.encrypted];
    assert.equal((await succeeds(server.call("EncryptionService/Decrypt", { key, ciphertext }))).plaintext, base64(made.name));
    assert.equal((await succeeds(server.call("MacService/ComputeMac", { key, message: "" }))).mac, mac);
    assert.equal((await succeeds(server.call("KeyService/GetKey", { name: `${made.name}-tls` }))).key.certificateChain, certificate);
    assert.equal((await fetch(`${server.url}/jwks/${made.name}`)).status, 200);
  }
  const { session } = await logIn(server, made.name, PASSWORD);
  await fleet.verify(session.token, "curvet");
  if (made.application) {
    const { email, groups } = await logInTo(made.application, server, session);
    assert.deepEqual([email, groups], [`${made.name}@example.com`, ["staff"]]);
  }
  await fleet.verify(await pinLogIn(fleet, made), "curvet");
  const device = await deviceOf(fleet, made);
  assert.equal((await fleet.verify(await device.run("login"))).device_id, made.name);
}

export async function confirmAll({ cli }) {
  for (const kind of ["tokens", "keys", "users", "devices", "browsers", "apps"]) {
    await cli.output(`held confirm ${kind} --all`);
  }
}
