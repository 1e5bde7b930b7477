// Runs: e2e, sanitizers
// Fetching an issuer's keys, from issuers that work and from ones that do not.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { logIn, QUICK_SIGNUP, refused, signUp, succeeds } from "../support/calls.mjs";
import { selfSigned } from "../support/certificate.mjs";
import { AUDIENCE, newKey, now, serveIssuer } from "../support/issuer.mjs";
import { until } from "../support/replicas.mjs";
import { cliFor } from "../support/run.mjs";
import { startServer } from "../support/server.mjs";
import { workloadsOn } from "../support/workloads.mjs";

const server = await startServer({ flags: QUICK_SIGNUP });
after(() => server.stop());
const cli = cliFor(server);
const w = await workloadsOn(server);
const isUnavailable = (role, jwt) => refused(w.login(role, jwt), "unavailable", "ISSUER_UNAVAILABLE");
const fetches = (issuer) => issuer.requests.filter((path) => path === "/keys").length;

test("a job of GitHub Actions logs in and signs, and another repository's does not", async (t) => {
  const github = await serveIssuer(t, { key: newKey("RS256") });
  const job = (repository, ref) => {
    const claims = {
      jti: "example-id",
      sub: `repo:${repository}:ref:${ref}`,
      aud: AUDIENCE,
      ref,
      ref_type: "tag",
      repository,
      repository_owner: repository.split("/")[0],
      repository_id: repository === "acme/firmware" ? "74" : "75",
      run_id: "1234",
      event_name: "push",
      job_workflow_ref: `${repository}/.github/workflows/release.yml@${ref}`,
      nbf: now() - 600,
      exp: now() + 300,
    };
    return github.jwt(claims, { typ: "JWT", x5t: "example-thumbprint" });
  };
  await cli.output(`workload create release --issuer ${github.url} --audience ${AUDIENCE} --claim repository_id=74 --claim-prefix ref=refs/tags/ --action keys.sign --key-prefix ci/`);
  const { secret, tokenId } = await succeeds(w.login("release", job("acme/firmware", "refs/tags/v1")));
  assert.equal(tokenId, "workload:release:repo:acme/firmware:ref:refs/tags/v1");
  await succeeds(w.signWith(secret));
  await w.isRefused("release", job("evil/firmware", "refs/tags/v1"));
  await w.isRefused("release", job("acme/firmware", "refs/heads/main"));
  assert.deepEqual(github.requests, ["/.well-known/openid-configuration", "/keys"]);
});

test("a new key is fetched once, a withdrawn one goes, and made-up ones cause few fetches", async (t) => {
  const issuer = await serveIssuer(t, { path: "/realms/one/" });
  for (const name of ["rotating", "same-issuer"]) await w.role(name, issuer.spec());
  const old = await issuer.jwt();
  await w.token("rotating", old);
  issuer.keys = [newKey()];
  await Promise.all(["rotating", "same-issuer", "rotating", "rotating"].map((role) => w.token(role, issuer.jwt())));
  assert.equal(fetches(issuer), 2);
  await w.isRefused("rotating", old);

  const start = performance.now();
  for (let i = 0; i < 30; i++) await w.isRefused("rotating", issuer.jwt({}, { kid: `made-up-${i}` }));
  assert.ok(fetches(issuer) <= 5 + (performance.now() - start) / 10_000);
  await w.token("rotating", issuer.jwt());
});

test("cached keys serve while the issuer is down, and one that comes up is found", async (t) => {
  const issuer = await serveIssuer(t);
  const down = (_, response) => response.writeHead(503).end();
  issuer.answer = down;
  await w.role("flaky", issuer.spec());
  await isUnavailable("flaky", issuer.jwt());
  assert.match(await cli.output("workload get flaky"), /cannot be fetched: .*status 503/);
  issuer.answer = undefined;
  await w.token("flaky", issuer.jwt());
  issuer.answer = down;
  await isUnavailable("flaky", issuer.jwt({}, { key: newKey() }));
  await w.token("flaky", issuer.jwt());
});

test("a bad reply gives no keys, and the operator is told which", async (t) => {
  const elsewhere = await serveIssuer(t);
  const endless = (_, response) => {
    const chunk = Buffer.alloc(1 << 16, " ");
    response.on("drain", () => response.write(chunk)).write(chunk);
  };
  const forKeys = (answer) => (request, response, usual) => (request.url === "/keys" ? answer(request, response) : usual());
  const cases = [
    [(_, __, usual) => usual({ issuer: elsewhere.url }), /describes another issuer/],
    [(_, __, usual) => usual({ jwks_uri: `${elsewhere.url.replace("127.0.0.1", "0.0.0.0")}/keys` }), /not an https URL/],
    [(_, __, usual) => usual({ jwks_uri: 7 }), /not an https URL/],
    [(_, response) => response.writeHead(302, { location: elsewhere.url }).end(), /status 302/],
    [(_, response) => response.writeHead(403).end("{}"), /status 403/],
    [(_, response) => response.end("<html>"), /not a JSON object/],
    [(_, response) => response.destroy(), /Empty reply|reset/],
    [endless, /over 262144 bytes/],
    [forKeys(endless), /\/keys": the reply is over/],
    [forKeys((_, response) => response.end("[".repeat(200_000))), /not a JWK Set/],
  ];
  for (const [i, [answer, problem]] of cases.entries()) {
    const issuer = Object.assign(await serveIssuer(t), { answer });
    await w.role(`bad-${i}`, issuer.spec());
    await isUnavailable(`bad-${i}`, issuer.jwt());
    assert.match(await w.explain(`bad-${i}`, issuer.jwt()), problem);
  }
  assert.deepEqual(elsewhere.requests, []);
  assert.match(server.log(), /cannot fetch an issuer's keys/);
});

test("a private issuer needs its CA, and may not send the server to plain HTTP", async (t) => {
  const [own, other] = await Promise.all([selfSigned(), selfSigned()]);
  const tls = { cert: readFileSync(own.cert, "utf8"), key: readFileSync(join(own.dir, "key.pem"), "utf8") };
  const issuer = await serveIssuer(t, { tls });
  const role = await w.role("private", { ...issuer.spec(), caCertificates: tls.key + tls.cert });
  assert.equal(role.spec.caCertificates, tls.cert);
  await w.token("private", issuer.jwt());
  // What one role trusts gives another no keys.
  for (const [name, caCertificates] of [["no-ca", ""], ["other-ca", readFileSync(other.cert, "utf8")]]) {
    await w.role(name, { ...issuer.spec(), caCertificates });
    await isUnavailable(name, issuer.jwt());
    assert.match(await w.explain(name, issuer.jwt()), /certificate/);
  }

  const [plain, careless] = [await serveIssuer(t), await serveIssuer(t, { tls })];
  careless.answer = (_, __, usual) => usual({ jwks_uri: `${plain.url}/keys` });
  await w.role("careless", { ...careless.spec(), caCertificates: tls.cert });
  assert.match(await w.explain("careless", careless.jwt()), /not an https URL/);
  assert.deepEqual(plain.requests, []);
});

test("an issuer that never answers holds few threads, and no other call", async (t) => {
  const [silent, healthy] = [await serveIssuer(t), await serveIssuer(t)];
  const unanswered = [];
  silent.answer = (_, response) => unanswered.push(response);
  await succeeds(signUp(server, "ada", "correct horse battery staple"));
  await w.role("silent", silent.spec());
  const jwt = await silent.jwt();
  // More than there are threads. If each held one until a fetch ended, there would be several fetches.
  let answered = 0;
  const logins = Array.from({ length: 100 }, () => isUnavailable("silent", jwt).then(() => answered++));
  await until(() => answered >= 96);
  assert.ok(silent.requests.length <= 2);
  await w.role("healthy", healthy.spec());
  await succeeds(w.signWith(await w.token("healthy", healthy.jwt())));
  await logIn(server, "ada", "correct horse battery staple");
  for (const response of unanswered) response.destroy();
  await Promise.all(logins);
});
