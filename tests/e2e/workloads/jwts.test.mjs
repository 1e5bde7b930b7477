// Runs: e2e, sanitizers
// Which roles can be made, and which JWTs they take.
import assert from "node:assert/strict";
import { sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { logIn, QUICK_SIGNUP, refused, signUp, succeeds } from "../support/calls.mjs";
import { selfSigned } from "../support/certificate.mjs";
import { AUDIENCE, newIssuer, newKey, now, serveIssuer, SUBJECT } from "../support/issuer.mjs";
import { cliFor, fileWith, savedForms } from "../support/run.mjs";
import { startServer } from "../support/server.mjs";
import { workloadsOn } from "../support/workloads.mjs";

const server = await startServer({ flags: [...QUICK_SIGNUP, "--limits-address-login-burst=5000"] });
after(() => server.stop());
const cli = cliFor(server);
const w = await workloadsOn(server);
const issuer = newIssuer({ key: newKey("RS256") });
const [rsa] = issuer.keys;
await w.role("pod", issuer.spec());
const encode = (text) => Buffer.from(text).toString("base64url");

/** For what jose will not make. */
function rawJwt(header, payload = JSON.stringify(issuer.claims())) {
  const signed = `${encode(JSON.stringify(header))}.${encode(payload)}`;
  return `${signed}.${encode(sign("sha256", Buffer.from(signed), rsa.privateKey))}`;
}

test("a JWT gets a token with the role's rights, and no others", async () => {
  const { secret, tokenId, expireTime, lifetime } = await succeeds(w.login("pod", issuer.jwt()));
  assert.deepEqual([tokenId, lifetime], [`workload:pod:${SUBJECT}`, "900s"]);
  assert.ok(Math.abs(Date.parse(expireTime) - Date.now() - 900_000) < 60_000);
  await succeeds(w.signWith(secret));
  await refused(w.signWith(secret, "other"), "permission_denied", "KEY_NOT_ALLOWED");
  await refused(server.call("KeyService/ListKeys", {}, { token: secret }), "permission_denied", "ACTION_NOT_ALLOWED");
  await refused(server.call("SessionService/ListSessions", {}, { token: secret }), "unauthenticated", "TOKEN_INVALID");
  await w.hasEnded(await issuer.jwt());
});

test("no byte of a token can be changed, and a holder's tokens start alike", async () => {
  const [token, again] = [await w.token("pod", issuer.jwt()), await w.token("pod", issuer.jwt())];
  // That start is who a call waits in the queues as.
  assert.equal(token.split(".")[0], again.split(".")[0]);
  const parts = token.slice("cvw_".length).split(".").map((part) => Buffer.from(part, "base64url"));
  for (const [which, part] of parts.entries()) {
    const flipped = [...part.keys()].map((at) => part.map((byte, i) => byte ^ (i === at)));
    for (const changed of [...flipped, ...[0, 8, 32, part.length - 1].map((size) => part.subarray(0, size))]) {
      await w.hasEnded(`cvw_${parts.map((each, i) => encode(i === which ? changed : each)).join(".")}`);
    }
  }
  await w.hasEnded("cvw_");
});

test("each algorithm is taken, and only with its signature", async () => {
  const byRsa = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"].map((alg) => ({ ...rsa, alg }));
  const others = ["ES256", "ES384", "EdDSA"].map((alg) => newKey(alg));
  await w.role("all", { ...issuer.spec(), jwks: JSON.stringify({ keys: [rsa, ...others].map(({ jwk }) => jwk) }) });
  for (const key of [...byRsa, ...others]) {
    const jwt = await issuer.jwt({}, { key });
    await w.token("all", jwt);
    await w.token("all", issuer.jwt({}, { key, kid: undefined }));
    const [header, payload, signature] = jwt.split(".");
    const bytes = Buffer.from(signature, "base64url");
    for (const wrong of ["", Buffer.alloc(bytes.length), Buffer.concat([Buffer.alloc(1), bytes]), bytes.subarray(1)]) {
      await w.isRefused("all", `${header}.${payload}.${encode(wrong)}`);
    }
    await w.isRefused("all", `${header}.${encode(JSON.stringify(issuer.claims({ more: 1 })))}.${signature}`);
  }
  await w.role("only-pss", { ...issuer.spec(), jwks: JSON.stringify({ ...rsa.jwk, alg: "PS256" }) });
  await w.token("only-pss", issuer.jwt({}, { alg: "PS256" }));
  await w.isRefused("only-pss", issuer.jwt());
});

test("a bad JWT tells a stranger nothing, and the operator the cause", async (t) => {
  const stranger = await serveIssuer(t, { key: newKey("RS256") });
  const [key] = stranger.keys;
  const byHmac = (secret) => new SignJWT(issuer.claims()).setProtectedHeader({ alg: "HS256", kid: rsa.kid }).sign(Buffer.from(secret));
  const cases = [
    [issuer.jwt({ exp: now() - 1 }), /expired/],
    [issuer.jwt({ exp: 1 }), /expired \d+h[\dms]* ago/],
    [issuer.jwt({ exp: undefined }), /no expiry/],
    [rawJwt({ alg: "RS256" }, JSON.stringify(issuer.claims({ exp: `${now() + 600}` }))), /no expiry/],
    [issuer.jwt({ nbf: now() + 3600 }), /nbf is in the future/],
    [issuer.jwt({ iat: now() + 3600 }), /iat is in the future/],
    [issuer.jwt({ aud: "vault" }), /aud is "vault"/],
    [issuer.jwt({ aud: ["vault", [AUDIENCE]] }), /aud is/],
    [issuer.jwt({ aud: undefined }), /lacks the claim aud/],
    [issuer.jwt({ iss: `${issuer.url}/` }), /iss is "https:\/\/issuer.example\/"/],
    [issuer.jwt({ iss: [issuer.url] }), /iss is/],
    [issuer.jwt({ sub: `${SUBJECT}2\u001b` }), /sub is ".*signer2\\u001b"/],
    [issuer.jwt({ sub: [SUBJECT] }), /sub is not one line/],
    [new UnsecuredJWT(issuer.claims()).encode(), /algorithm "none"/],
    [byHmac(rsa.publicKey.export({ type: "spki", format: "pem" })), /algorithm "HS256"/],
    [byHmac(issuer.jwks()), /algorithm "HS256"/],
    [issuer.jwt({}, { key, kid: rsa.kid }), /signature is wrong/],
    [issuer.jwt({}, { key, kid: undefined, jwk: key.jwk }), /signature is wrong/],
    [issuer.jwt({}, { key, jku: `${stranger.url}/keys`, x5u: `${stranger.url}/keys` }), /no key with the JWT's kid/],
    [issuer.jwt({ iss: stranger.url }, { key }), /iss is/],
    [rawJwt({ alg: "RS256", crit: ["other"], other: 1 }), /crit/],
    [rawJwt({ alg: "RS256" }, `{"a":${"[".repeat(4000)}${"]".repeat(4000)}}`), /not a JSON object/],
    [rawJwt({ alg: "RS256" }, "[]"), /not a JSON object/],
    [server.adminToken, /not three parts/],
  ];
  const { body } = await w.login("absent", issuer.jwt());
  for (const [jwt, cause] of cases) {
    await w.isRefused("pod", jwt);
    assert.deepEqual((await w.login("pod", jwt)).body, body);
    assert.match(await w.explain("pod", jwt), cause);
  }
  assert.deepEqual(stranger.requests, []);
  assert.equal(await w.explain("pod", rawJwt({ alg: "RS256" })), "");
  await w.token("pod", issuer.jwt({ nbf: now() + 20, aud: AUDIENCE }));

  const logged = server.log().split("\n").filter((line) => line.includes("refused a workload's login"));
  assert.ok(logged.some((line) => /"role":"absent","address":"127.0.0.1","cause":"no role has that name"/.test(line)));
  assert.doesNotMatch(server.log(), /eyJ|cv[tw]_/);
});

test("curvet's own login token is refused, even by a role made for it", async () => {
  await succeeds(signUp(server, "ada", "correct horse battery staple"));
  const { token } = (await logIn(server, "ada", "correct horse battery staple")).session;
  const { iss, aud, sub } = decodeJwt(token);
  const jwks = await (await fetch(`${server.url}/.well-known/jwks.json`)).text();
  await w.role("own", { issuer: iss, audience: aud, jwks, claims: [{ name: "sub", values: [sub] }] });
  await w.isRefused("own", token);
  assert.match(await w.explain("own", token), /this deployment/);
});

test("claims match by value or prefix, nested or in lists, and all must", async () => {
  const bindings = [
    "--claim /kubernetes.io/namespace=prod --claim /kubernetes.io/namespace=staging --claim-prefix sub=system:serviceaccount:prod:",
    "--claim groups=a=b,c --claim run=12 --claim protected=true --claim /x~1y/z=1",
  ].join(" ");
  await cli.output(`workload create claims --issuer ${issuer.url} --audience ${AUDIENCE} --jwks-file ${fileWith(issuer.jwks())} ${bindings} -a keys.sign -p ci/`);
  const good = { "kubernetes.io": { namespace: "prod" }, groups: ["x", "a=b,c"], run: 12, protected: true, "x/y": { z: "1" } };
  for (const change of [{}, { "kubernetes.io": { namespace: "staging" } }, { run: "12", groups: "a=b,c" }]) {
    await w.token("claims", issuer.jwt({ ...good, ...change }));
  }
  const changes = [
    ...Object.keys(good).map((name) => ({ [name]: undefined })),
    { "kubernetes.io": "prod" },
    { "kubernetes.io": { namespace: "Prod" }, "/kubernetes.io/namespace": "prod" },
    { sub: "system:serviceaccount:prod-evil:signer" },
    { sub: `system:serviceaccount:prod:${"x".repeat(512)}` },
    { groups: [] },
    { groups: { "a=b,c": "a=b,c" } },
    { run: 120 },
    { protected: false },
  ];
  for (const change of changes) await w.isRefused("claims", issuer.jwt({ ...good, ...change }));
  const longest = `system:serviceaccount:prod:"é\\`.padEnd(511, "x");
  await succeeds(w.signWith(await w.token("claims", issuer.jwt({ ...good, sub: longest }))));
});

test("a role that lets strangers in, or cannot work, is not made", async (t) => {
  const { url } = await serveIssuer(t);
  const claim = (name, values, prefixes) => ({ claims: [{ name, values, prefixes }] });
  const jwks = (...keys) => ({ jwks: JSON.stringify({ keys }) });
  const cases = [
    [{ claims: [] }, /must bind one besides/],
    [claim("aud", [AUDIENCE]), /must bind one besides/],
    [claim("/iss", [issuer.url]), /must bind one besides/],
    [claim("sub", []), /need a value/],
    [claim("sub", [""]), /may not be empty/],
    [claim("sub", ["repo:acme/*"]), /no patterns/],
    [claim("sub", [`${SUBJECT}\r`]), /spaces or quotes/],
    [claim("sub", [], ["repo:acme"]), /must end in/],
    ...["repo:", "repo:/", "spiffe://", "system:serviceaccount:"].map((prefix) => [claim("sub", [], [prefix]), /everyone/]),
    [claim("kubernetes.io.namespace", ["prod"]), /\/kubernetes.io\/namespace/],
    [{ ...claim("ref", ["refs/heads/main"]), issuer: "https://token.actions.githubusercontent.com" }, /whose jobs/],
    [{ audience: "" }, /audience/],
    [{ jwks: "", issuer: url.replace("127.0.0.1", "0.0.0.0") }, /https URL/],
    [{ jwks: "", issuer: `file://${fileWith("{}")}` }, /https URL/],
    [{ jwks: "", issuer: url, caCertificates: "not one" }, /no certificate/],
    [{ jwks: "<html>" }, /not a JWK Set/],
    [{ jwks: " ".repeat(300_000) }, /256 KiB/],
    [jwks(), /holds no key/],
    [jwks(rsa.privateKey.export({ format: "jwk" })), /private or secret/],
    [jwks({ kty: "oct", k: "c2VjcmV0" }), /private or secret/],
    [jwks({ ...rsa.jwk, use: "enc" }), /another use/],
    [jwks({ ...rsa.jwk, e: "AQ" }), /exponent 1/],
    [jwks(newKey("RS256", ["rsa", { modulusLength: 1024 }]).jwk), /2048 bits/],
    [{ tokenLifetime: "43201s" }, /12 hours/],
    [{ actions: ["keys.sing"] }, /did you mean keys.sign/],
    [{ keyPrefixes: [] }, /key_prefixes is required/],
  ];
  for (const [change, complaint] of cases) {
    const { body } = await w.create("bad", { ...issuer.spec(), ...change });
    assert.equal(body.code, "invalid_argument", `${complaint}`);
    assert.match(body.message, complaint);
  }
  await refused(w.create("a:b", issuer.spec()), "invalid_argument", "INVALID_FIELD", "name");
  await refused(server.call("WorkloadService/GetRole", { name: "bad" }), "not_found", "ROLE_NOT_FOUND");
});

test("the CLI makes, shows, explains and deletes a role, from files as people save them", async (t) => {
  const { url } = await serveIssuer(t);
  const create = (name, more) => `workload create ${name} --issuer ${url} --audience ${AUDIENCE} --claim sub=${SUBJECT} --action keys.sign --key-prefix ci/ ${more}`;
  const jwt = await issuer.jwt({ iss: url });
  // Each is the same role, or it would be refused as another of that name.
  const unusable = { kty: "EC", crv: "P-521" };
  for (const form of savedForms(`${JSON.stringify({ keys: [unusable, rsa.jwk] }, null, 2)}\n`)) {
    await cli.output(create("saved", `--jwks-file ${fileWith(form)} --token-lifetime 1h`));
  }
  for (const form of savedForms(readFileSync((await selfSigned()).cert, "utf8"))) {
    await cli.output(create("with-ca", `--issuer-ca-file ${fileWith(form)}`));
  }
  for (const form of [...savedForms(`${jwt}\n`), `"${jwt}"\n`]) {
    assert.equal(await cli.output(`workload explain saved ${fileWith(form)}`), `logs in as workload:saved:${SUBJECT}`);
  }
  await w.token("saved", `\ufeff${jwt}\r\n`);
  await cli.fails("workload explain pod -", jwt, /refused: the JWT's iss.*the role's issuer is "http/, 1);
  await cli.fails(create("empty", `--jwks-file ${fileWith("")}`), "", /is empty/);
  await cli.fails(create("saved", "--token-lifetime 2h"), "", /--replace.*ROLE_EXISTS/);
  assert.match(await cli.output("workload get saved"), new RegExp(`claim +sub = ${SUBJECT}\n.*\n.*ci/\\*\ntokens last +1h`));
  assert.match(await cli.output("workload list"), /saved +no expiry +http:\S+ +keys.sign +ci\/\*/);
  await cli.output("workload delete saved");
  assert.doesNotMatch(await cli.output("workload list"), /saved/);
  await cli.fails("workload get saved", "", /ROLE_NOT_FOUND/);
});
