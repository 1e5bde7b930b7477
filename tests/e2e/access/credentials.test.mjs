// Runs: e2e, postgres, sanitizers
// Every method, with every kind of credential, on every protocol. The methods come from the protos.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { logIn, QUICK_SIGNUP, signUp, succeeds } from "../support/calls.mjs";
import { root, startServer } from "../support/server.mjs";
import { encode, eventually, frame, grpcReason, openGrpc, reasonOf } from "../support/wire.mjs";

const folder = join(root, "proto/curvet/v1");
const protos = readdirSync(folder)
  .map((file) => readFileSync(join(folder, file), "utf8").replaceAll(/\/\/.*/g, ""))
  .join("");
const blocks = (kind) => protos.matchAll(new RegExp(`^${kind} (\\w+) \\{(\\}|.*?^\\})`, "gms"));
const messages = new Map([...blocks("message")].map(([, name, body]) => [name, body]));
const RPC = /rpc (\w+)\((?:stream )?(\w+)\)\s*returns \((stream )?[^{]*\{\s*option \(permission\) = "([^"]+)"/g;
const methods = [...blocks("service")].flatMap(([, service, body]) =>
  [...body.matchAll(RPC)].map(([, name, type, isStream, permission]) => ({
    name: `${service}/${name}`,
    isStream,
    permission,
    ...requestFor(type, service === "KeyService" ? "name" : "key"),
  })),
);

/** A request for the key team/absent, if its type can name a key. Nothing that it asks for exists. */
function requestFor(type, keyField) {
  const json = {};
  const fields = [];
  let namesKey = false;
  for (const match of messages.get(type).matchAll(/(repeated )?(\w+) (\w+) = (\d+)/g)) {
    const [, repeated, fieldType, name, number] = match;
    const add = (text, bytes = text) => {
      json[name] = repeated ? [text] : text;
      fields.push([Number(number), bytes]);
    };
    if (fieldType === "string" && name === keyField) {
      add("team/absent");
      namesKey = true;
    } else if (fieldType === "bytes" && ["message", "peer_public_key", "plaintext"].includes(name)) {
      add("AAAA", Buffer.alloc(3));
    } else if (fieldType.endsWith("Request")) {
      const item = requestFor(fieldType, keyField);
      add(item.json, item.binary);
      namesKey ||= item.namesKey;
    }
  }
  return { json, binary: encode(...fields), namesKey };
}

const unlimited = ["logins-per-second", "address-logins-per-second", "address-login-burst"];
const server = await startServer({
  flags: [
    ...[...QUICK_SIGNUP, "--public-listen=127.0.0.1:0"],
    ...unlimited.flatMap((limit) => [`--limits-${limit}`, "100000"]),
  ],
});
after(() => server.stop());

/** The reason of a batch's failed item, or else OK. The reasons in a list of refusals are those of other calls. */
const outcomeOf = ({ name }, body) => (!name.endsWith("/ListRefusals") && /KEY_NOT_[A-Z]+D/.exec(body.toString("latin1"))?.[0]) || "OK";

async function post(method, type, body, headers, address = server.http) {
  const url = `http://${address}/curvet.v1.${method.name}`;
  const response = await fetch(url, { method: "POST", headers: { "content-type": type, ...headers }, body });
  return { ok: response.ok, body: Buffer.from(await response.arrayBuffer()), headers: response.headers };
}

const connect = (type, bodyOf, address) => async (method, headers) => {
  const { ok, body } = await post(method, type, bodyOf(method), headers, address);
  return ok ? outcomeOf(method, body) : reasonOf(JSON.parse(body));
};

async function grpcWeb(method, headers) {
  const reply = await post(method, "application/grpc-web", frame(method.binary), headers);
  const details =
    reply.headers.get("grpc-status-details-bin") ??
    /grpc-status-details-bin: ?(\S+)/.exec(reply.body.toString("latin1"))?.[1];
  return details ? grpcReason(details) : outcomeOf(method, reply.body);
}

async function grpc(method, headers) {
  const { session, stream, result } = openGrpc(server.grpc, `/curvet.v1.${method.name}`, headers);
  // A stream may never end, so its first response is its answer.
  const first = new Promise((resolve) => method.isStream && stream.once("data", (body) => resolve({ code: 0, body })));
  stream.end(frame(method.binary));
  const { code, reason, body } = await Promise.race([first, result]);
  session.destroy();
  return code === 0 ? outcomeOf(method, body) : reason;
}

const protocols = {
  grpc,
  grpcWeb,
  connectJson: connect("application/json", (method) => JSON.stringify(method.json)),
  connectProto: connect("application/proto", (method) => method.binary),
  publicPort: connect("application/json", (method) => JSON.stringify(method.json), server.public),
};

const createToken = (actions, keyPrefix, more) =>
  succeeds(server.call("AdminService/CreateToken", { actions, keyPrefixes: [keyPrefix], ...more }));
const expired = await createToken(["*"], "", { lifetime: "1s" });
const revoked = await createToken(["*"], "");
await succeeds(server.call("AdminService/RevokeToken", { id: revoked.token.id }));
await succeeds(signUp(server, "alice", "her password"));
const { session } = await logIn(server, "alice", "her password");
await eventually(
  async () => (await server.call("KeyService/ListKeys", {}, { token: expired.secret })).status === 401,
);

const isForUsers = (permission) => /^account\b/.test(permission);
// The issuer is a program of its own.
const served = methods.filter(({ name }) => !name.startsWith("PinIssuerService/"));
const actions = [...new Set(served.map(({ permission }) => permission))].filter(
  (permission) => permission !== "anonymous" && !isForUsers(permission),
);

/** For each kind of credential, a token and its refusal, if it is to be refused. */
async function credentialsFor({ permission, namesKey }) {
  const own = actions.includes(permission) ? [permission] : ["*"];
  const others = actions.filter((other) => other !== permission);
  const scoped = async (allowed, prefix) => (await createToken(allowed, prefix)).secret;
  const credentials = [
    ["none", undefined, "TOKEN_MISSING"],
    ["wrong", `cvt_${"A".repeat(43)}`, "TOKEN_INVALID"],
    ["expired", expired.secret, "TOKEN_EXPIRED"],
    ["revoked", revoked.secret, "TOKEN_INVALID"],
    ["login", session.token, "TOKEN_INVALID"],
    ["account", session.accountToken, "TOKEN_INVALID"],
    ["wrong action", await scoped(others, ""), "ACTION_NOT_ALLOWED"],
    ["wrong prefix", await scoped(own, "other/"), namesKey ? "KEY_NOT_ALLOWED" : undefined],
    ["right scope", await scoped(own, "team/")],
    ["admin", server.adminToken],
  ];
  return credentials.map(([kind, token, refusal]) => {
    if (permission === "anonymous") return { kind, token };
    if (!isForUsers(permission) || !token) return { kind, token, refusal };
    if (kind === "account") return { kind, token };
    if (kind !== "login") return { kind, token, refusal: "TOKEN_INVALID" };
    return { kind, token, refusal: permission === "account" ? undefined : "ACCOUNT_TOKEN_REQUIRED" };
  });
}

const headersFor = (token) => (token ? { authorization: `Bearer ${token}` } : {});

test("every method was read from the protos, and only calls that prove themselves are open", () => {
  assert.equal(methods.length, protos.match(/\brpc /g).length);
  for (const { name, permission } of methods) {
    if (permission === "anonymous") assert.match(name, /\/(Start|Finish|Exchange$|Login$|SubmitReport$|Refresh$|Logout$|MatchTokens$|RedeemCode$|RedeemUnlockTicket$|RequestPasswordReset$|ListCommonPasswords$|UndoEmailChange$|IssueClientShare$)/);
  }
});

for (const method of served) {
  test(method.name, async () => {
    // Whoever is let in gets the handler's answer, which is the same for all.
    const rightful = isForUsers(method.permission) ? session.accountToken : server.adminToken;
    const answer = await grpc(method, headersFor(rightful));
    assert.doesNotMatch(answer, /^TOKEN_(MISSING|INVALID)|_NOT_ALLOWED|INTERNAL|UNKNOWN_METHOD/);
    const tries = (await credentialsFor(method)).flatMap(({ kind, token, refusal }) =>
      Object.entries(protocols).map(async ([protocol, call]) => {
        // A stream is not served over HTTP/1.1, and only a missing token is noticed before that.
        const unserved = method.isStream && call !== grpc && token;
        const isPrivate = protocol === "publicPort" && actions.includes(method.permission);
        const expected = isPrivate ? "PRIVATE_METHOD" : unserved ? "NEEDS_GRPC" : (refusal ?? answer);
        const outcome = await call(method, headersFor(token));
        return outcome === expected ? [] : [`${kind}, ${protocol}: ${outcome}, not ${expected}`];
      }),
    );
    assert.deepEqual((await Promise.all(tries)).flat(), []);
  });
}
