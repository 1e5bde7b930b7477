// Runs: quick, postgres, sanitizers
// API tokens and the audit log.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { refused, succeeds } from "../support/calls.mjs";
import { newSite, releasedSite } from "../support/operations.mjs";
import { cliFor, run } from "../support/run.mjs";
import { postgres, program, startServer } from "../support/server.mjs";
import { eventually, reasonOf } from "../support/wire.mjs";

const server = await startServer();
after(() => server.stop());

const admin = (method, request, token, on = server) =>
  on.call(`AdminService/${method}`, request, { token });
const create = (request, token, on) => admin("CreateToken", request, token, on);
const sign = (key, token, on = server) =>
  on.call("SigningService/Sign", { key, message: "" }, { token });
const makeKey = (name, on = server) =>
  succeeds(on.call("KeyService/CreateKey", { name, algorithm: "ed25519" }));
const SIGNER = { actions: ["keys.sign"], keyPrefixes: ["team/"] };

async function allPages(method, field, request, token) {
  const items = [];
  let pageToken = "";
  do {
    const page = await succeeds(admin(method, { ...request, pageSize: 2, pageToken }, token));
    assert.ok(page[field].length <= 2);
    items.push(...page[field]);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return items;
}

await makeKey("team/a");
await makeKey("other/a");

test("a token works at once, stops at its revocation, and is nowhere on disk", async () => {
  const { token, secret } = await succeeds(create({ ...SIGNER, requestId: "on-disk" }));
  await succeeds(sign("team/a", secret));
  const revoked = await succeeds(admin("RevokeToken", { id: token.id }));
  await refused(sign("team/a", secret), "unauthenticated", "TOKEN_INVALID");
  assert.deepEqual(await succeeds(admin("RevokeToken", { id: token.id })), revoked);
  for (const file of readdirSync(server.dataDir)) {
    assert.ok(!readFileSync(join(server.dataDir, file)).includes(secret), file);
  }
  assert.ok(!server.log().includes(secret));
});

test("a retry gets the same token", async () => {
  const request = { ...SIGNER, lifetime: "60s", requestId: "retry" };
  assert.deepEqual(await succeeds(create(request)), await succeeds(create(request)));
  await refused(create({ ...request, keyPrefixes: [""] }), "invalid_argument", "REQUEST_ID_REUSED");
});

test("a token makes, sees and revokes only tokens within its own rights", async () => {
  const scope = { actions: ["tokens.*", "keys.sign"], keyPrefixes: ["team/"], lifetime: "600s" };
  const { token: own, secret } = await succeeds(create(scope));
  for (const [field, value] of [
    ["actions", ["keys.sign", "keys.read"]],
    ["actions", ["keys.*"]],
    ["actions", ["*"]],
    ["keyPrefixes", ["team"]],
    ["keyPrefixes", ["team/", ""]],
    ["lifetime", "601s"],
  ]) {
    const call = create({ ...SIGNER, [field]: value }, secret);
    await refused(call, "permission_denied", "SCOPE_TOO_WIDE");
  }
  const child = await succeeds(create({ ...SIGNER, keyPrefixes: ["team/a"] }, secret));
  assert.equal(child.token.expireTime, own.expireTime);

  const seen = (await allPages("ListTokens", "tokens", {}, secret)).map(({ id }) => id);
  assert.ok(seen.includes(child.token.id) && !seen.includes("admin"));
  assert.deepEqual(seen, [...new Set(seen)].sort());
  await refused(admin("RevokeToken", { id: "admin" }, secret), "not_found", "TOKEN_NOT_FOUND");
  await succeeds(admin("RevokeToken", { id: child.token.id }, secret));
});

test("a scope that cannot be meant is refused", async () => {
  const typo = create({ ...SIGNER, actions: ["key.sign"] });
  const { message } = await refused(typo, "invalid_argument", "UNKNOWN_ACTION", "actions");
  assert.match(message, /did you mean keys\.sign\?/);
  await refused(create({ actions: ["anonymous"] }), "invalid_argument", "UNKNOWN_ACTION");
  for (const [change, field] of [
    [{ actions: [] }, "actions"],
    [{ keyPrefixes: [] }, "key_prefixes"],
    [{ keyPrefixes: ["team/*"] }, "key_prefixes"],
    [{ lifetime: "0s" }, "lifetime"],
    [{ lifetime: "-5s" }, "lifetime"],
    [{ description: "two\nlines" }, "description"],
  ]) {
    await refused(create({ ...SIGNER, ...change }), "invalid_argument", "INVALID_FIELD", field);
  }
});

test("the first admin token can be replaced, but not simply lost", async (t) => {
  const fresh = await startServer();
  t.after(() => fresh.stop());
  const everything = { actions: ["*"], keyPrefixes: [""] };
  const revoke = (id, token) => admin("RevokeToken", { id }, token, fresh);
  await succeeds(create({ ...everything, lifetime: "60s" }, undefined, fresh));
  await refused(revoke("admin"), "failed_precondition", "LAST_ADMIN_TOKEN");
  const { token, secret } = await succeeds(create(everything, undefined, fresh));
  await succeeds(revoke("admin", secret));
  await refused(revoke(token.id, secret), "failed_precondition", "LAST_ADMIN_TOKEN");
});

const MAKER = { actions: ["tokens.*", "keys.sign"], keyPrefixes: ["team/"] };
const EVERYTHING = { actions: ["*"], keyPrefixes: [""] };
const make = async (scope, maker, on) => {
  const { token, secret } = await succeeds(create(scope, maker?.secret, on));
  return { ...token, secret };
};
const idsOf = (tokens) => tokens.map(({ id }) => id).sort();
/** For each token, "OK" or why it cannot sign. */
const verdicts = (tokens, on) =>
  Promise.all(
    tokens.map(async ({ secret }) => {
      const { status, body } = await sign("team/a", secret, on);
      return status === 200 ? "OK" : reasonOf(body);
    }),
  );
const [OK, ENDED, HELD] = ["OK", "TOKEN_INVALID", "TOKEN_HELD"];

test("a token's descendants end with it, through a revoked maker too, and a retry lists them", async () => {
  const [root, bystander] = [await make(MAKER), await make(SIGNER)];
  const middle = await make(MAKER, root);
  const leaves = [await make(SIGNER, root), await make(SIGNER, middle)];
  assert.deepEqual([root, middle, ...leaves].map(({ maker }) => maker), ["admin", root.id, root.id, middle.id]);
  const kept = await succeeds(admin("RevokeToken", { id: middle.id, revokeDescendants: false }));
  assert.deepEqual([kept.revokedDescendants, kept.keptDescendantCount], [[], 1]);
  assert.deepEqual(await verdicts([middle, ...leaves]), [ENDED, OK, OK]);

  const reply = await succeeds(admin("RevokeToken", { id: root.id }));
  assert.deepEqual(idsOf(reply.revokedDescendants), idsOf(leaves));
  assert.deepEqual(await verdicts([root, ...leaves, bystander]), [ENDED, ENDED, ENDED, OK]);
  assert.deepEqual(await succeeds(admin("RevokeToken", { id: root.id })), reply);
  const { entries } = await succeeds(admin("ListAuditEntries", { subject: leaves[1].id }));
  assert.equal(entries.at(-1).detail, `descends from ${root.id}`);
});

test("a caller that descends from the token is replacing it, unless it says otherwise", async () => {
  const old = await make(MAKER);
  const service = await make(SIGNER, old);
  const middle = await make(MAKER, old);
  const successor = await make(MAKER, middle);
  const own = await make(SIGNER, successor);
  const all = [old, service, middle, successor, own];
  const revoke = (more) => succeeds(admin("RevokeToken", { id: old.id, ...more }, successor.secret));
  for (let i = 0; i < 2; i++) assert.equal((await revoke()).keptDescendantCount, 2);
  assert.deepEqual(await verdicts(all), [ENDED, OK, OK, OK, OK]);
  const { revokedDescendants } = await revoke({ revokeDescendants: true });
  assert.deepEqual(idsOf(revokedDescendants), idsOf([service, middle]));
  assert.deepEqual(await verdicts(all), [ENDED, ENDED, ENDED, OK, OK]);

  // Revoking oneself replaces nothing.
  await succeeds(admin("RevokeToken", { id: successor.id }, successor.secret));
  assert.deepEqual(await verdicts([successor, own]), [ENDED, ENDED]);
});

test("the CLI ends or keeps descendants, and never ends the last admin among them", async () => {
  const cli = cliFor(server);
  const root = await make(MAKER);
  const leaf = await make(SIGNER, root);
  await cli.fails(`token revoke ${root.id} --keep-descendants --revoke-descendants`, "", /not both/);
  assert.match(await cli.output(`token revoke ${root.id} --keep-descendants`), /descendants kept: 1;/);
  assert.match(await cli.output(`token revoke ${root.id}`), new RegExp(`with it: 1\n.*\n${leaf.id} +revoked .* ${root.id}$`));
  const heir = await make(EVERYTHING);
  await cli.fails("token revoke admin", "", /LAST_ADMIN_TOKEN/);
  assert.deepEqual(await verdicts([leaf, heir]), [ENDED, OK]);
});

test("a released database learns its tokens' makers from its audit log", async (t) => {
  const { site, made } = releasedSite();
  await site.does("reset-admin-token");
  const upgraded = await site.start();
  t.after(() => upgraded.stop());
  const { secret } = await make(EVERYTHING, undefined, upgraded);
  const request = { id: "admin", revokeDescendants: true };
  const { revokedDescendants } = await succeeds(admin("RevokeToken", request, secret, upgraded));
  assert.deepEqual(idsOf(revokedDescendants), [made.tokenId]);
});

test("a reset of the admin token holds those that could take over, or all after a leak", async (t) => {
  const site = newSite();
  let on = await site.start();
  t.after(() => on.stop());
  await makeKey("team/a", on);
  const powerful = [];
  for (const action of ["*", "tokens.*", "tokens.create", "tokens.revoke"]) {
    powerful.push(await make({ actions: [action, "keys.sign"], keyPrefixes: [""] }, undefined, on));
  }
  const harmless = await make({ ...SIGNER, actions: ["keys.sign", "tokens.read"], description: 'a "b"' }, powerful[0], on);
  await on.stop();

  const { held, working } = await site.does("reset-admin-token");
  assert.deepEqual(idsOf(held), idsOf(powerful));
  const { id, maker, description, actions } = harmless;
  assert.deepEqual(working, [{ id, maker, description, actions }]);
  on = await site.start();
  assert.deepEqual(await verdicts([...powerful, harmless], on), [HELD, HELD, HELD, HELD, OK]);
  assert.match(await cliFor(on).output("token list"), new RegExp(`${powerful[0].id} +held `));
  await cliFor(on).output(`held confirm tokens ${powerful[1].id}`);
  assert.deepEqual(await verdicts(powerful.slice(0, 2), on), [HELD, OK]);
  await on.stop();

  // A later restore holds every token, and confirming them all revives no suspect.
  await site.does("start-epoch");
  on = await site.start();
  await cliFor(on).output("held confirm keys --all");
  const list = await cliFor(on).output("held list tokens");
  assert.match(list, new RegExp(`${powerful[0].id} +suspect`));
  assert.match(list, new RegExp(`${powerful[1].id} +held`));
  await cliFor(on).fails("held confirm tokens --all", "", new RegExp(`${powerful[0].id} stays held`), 0);
  assert.deepEqual(await verdicts([...powerful, harmless], on), [HELD, OK, HELD, HELD, OK]);
  await on.stop();

  await site.does("start-epoch"); // what is held already becomes suspect too
  assert.deepEqual((await site.does("reset-admin-token", "--leaked")).working, []);
  on = await site.start();
  assert.equal(await cliFor(on).output("held confirm tokens --all"), "confirmed 0");
  assert.deepEqual(await verdicts([powerful[1], harmless], on), [HELD, HELD]);
  await on.stop();
  await site.does("check");
});

test("a replica that has yet to hear of a reset lets the old admin leave nothing", { skip: !postgres && "about PostgreSQL" }, async (t) => {
  const site = newSite();
  const replica = await site.start();
  t.after(() => replica.stop());
  const { id } = await make(EVERYTHING, undefined, replica);
  const untilRefused = async (method, request) => {
    while ((await replica.call(method, request)).status === 200);
  };
  await Promise.all([
    untilRefused("AdminService/CreateToken", EVERYTHING),
    untilRefused("RestoreService/ConfirmHeld", { kind: "HELD_KIND_API_TOKEN", ids: [id] }),
    untilRefused("AdminService/CreateTicket", { username: "late" }),
    untilRefused("DeviceService/CreatePairingCode", { id: "late" }),
    site.does("reset-admin-token", "--leaked"),
  ]);
  assert.deepEqual(site.select("SELECT id FROM api_tokens WHERE epoch = 1"), ["admin"]);
  assert.deepEqual(site.select("SELECT subject FROM tickets UNION SELECT device_id FROM pairing_slots"), []);
});

test("wrong tokens are rate-limited, and right ones from the same address are not", async (t) => {
  const flags = ["--limits-address-login-burst", "3", "--limits-address-logins-per-second", "1"];
  const first = await startServer({ flags });
  await makeKey("team/a", first);
  const older = await succeeds(create(SIGNER, undefined, first));
  await first.stop();
  const strict = await startServer({ dataDir: first.dataDir, flags });
  t.after(() => strict.stop());
  const newer = await succeeds(create(SIGNER, undefined, strict));
  const revoked = await succeeds(create(SIGNER, undefined, strict));
  await succeeds(admin("RevokeToken", { id: revoked.token.id }, undefined, strict));
  const expired = await succeeds(create({ ...SIGNER, lifetime: "1s" }, undefined, strict));

  for (const token of ["cvt_wrong", revoked.secret, expired.secret]) {
    await eventually(async () => {
      const { status, body } = await sign("team/a", token, strict);
      return status === 429 && reasonOf(body) === "RATE_LIMITED";
    });
  }
  for (let i = 0; i < 10; i++) {
    for (const { secret } of [older, newer]) await succeeds(sign("team/a", secret, strict));
  }
});

test("the audit log is paged, filtered, and hides keys out of reach", async () => {
  const read = (request, token) => allPages("ListAuditEntries", "entries", request, token);
  const { token, secret } = await succeeds(
    create({ actions: ["audit.read", "keys.rotate"], keyPrefixes: ["team/"] }),
  );
  await succeeds(server.call("KeyService/RotateKey", { name: "team/a" }, { token: secret }));

  const all = await read({});
  const numbers = (entries) => entries.map(({ sequence }) => Number(sequence));
  const refusals = numbers(await read({ actionPrefix: "refused." }));
  assert.deepEqual(
    numbers(all),
    Array.from({ length: numbers(all).at(-1) }, (_, index) => index + 1).filter((number) => !refusals.includes(number)),
  );
  const { actor, action, subject } = all.at(-1);
  assert.deepEqual([actor, action, subject], [token.id, "key.rotate", "team/a"]);
  assert.deepEqual(await read({ actor: token.id }), all.slice(-1));
  assert.deepEqual(await read({ afterSequence: all.at(-4).sequence }), all.slice(-3));
  assert.deepEqual(await read({ subject: token.id }), all.slice(-2, -1));
  const subjects = async (bearer) =>
    (await read({ actionPrefix: "key.create" }, bearer)).map((entry) => entry.subject);
  assert.deepEqual(await subjects(), ["team/a", "other/a"]);
  assert.deepEqual(await subjects(secret), ["team/a"]);
  const bad = admin("ListAuditEntries", { pageToken: "bm8" });
  await refused(bad, "invalid_argument", "INVALID_FIELD", "page_token");
});

test("the CLI makes, lists and revokes tokens, and shows the audit log", async () => {
  const curvet = (...args) => run(program("curvet"), ["--data-dir", server.dataDir, ...args]);
  const scope = ["-a", "keys.sign,keys.read", "-p", "team/"];
  const made = await curvet("token", "create", ...scope, "--lifetime", "2h", "-d", "the builder");
  const id = /made token (\w+)/.exec(made.stderr)[1];
  await succeeds(sign("team/a", made.stdout.trim()));
  const row = new RegExp(`${id} +until \\S+ +keys.sign,keys.read +team/\\* +the builder`);
  assert.match((await curvet("token", "list")).stdout, row);
  assert.match((await curvet("token", "revoke", id)).stdout, /^revoked /);
  assert.match((await curvet("audit", "--subject", id)).stdout, /token.create.*\n.*token.revoke/);
  for (const bad of [["-p", ""], ["--lifetime", "soon"], ["--lifetime", "0"]]) {
    assert.equal((await curvet("token", "create", ...scope, ...bad)).code, 2);
  }
});
