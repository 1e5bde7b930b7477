// Runs: e2e, sanitizers
// Requests that reach the gRPC port together are answered together, and each as if it came alone.
import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { connect } from "node:http2";
import { join } from "node:path";
import { after, test } from "node:test";
import { succeeds } from "../support/calls.mjs";
import { startServer } from "../support/server.mjs";
import { encode, frame, openGrpc } from "../support/wire.mjs";

const server = await startServer();
const session = connect(`http://${server.grpc}`);
after(() => {
  session.destroy();
  return server.stop();
});

// The key's hash function, and the DER that comes before its public key.
const ALGORITHMS = {
  ed25519: [null, "302a300506032b6570032100"],
  "ecdsa-p256-sha256": ["sha256", ""],
};
const verifiers = {};
async function createKey(name, algorithm = "ed25519") {
  const { key } = await succeeds(server.call("KeyService/CreateKey", { name, algorithm }));
  const [hash, head] = ALGORITHMS[algorithm];
  const der = Buffer.concat([Buffer.from(head, "hex"), Buffer.from(key.publicKey, "base64")]);
  const publicKey = createPublicKey({ key: der, format: "der", type: "spki" });
  verifiers[name] = (message, signature) => verify(hash, Buffer.from(message), publicKey, signature);
}
await Promise.all([createKey("a/one"), createKey("a/two"), createKey("b/one"), createKey("a/slow", "ecdsa-p256-sha256")]);

const tokenFor = (prefix) =>
  succeeds(server.call("AdminService/CreateToken", { actions: ["keys.sign"], keyPrefixes: [prefix] }));
const tokens = { a: await tokenFor("a/"), b: await tokenFor("b/") };
const open = (method, owner) =>
  openGrpc(server.grpc, `/curvet.v1.SigningService/${method}`, { authorization: `Bearer ${tokens[owner].secret}` }, session);

const logged = () => readFileSync(join(server.dataDir, "signing.log"), "utf8").split("\n").slice(0, -1).map(JSON.parse);
const lineOf = ({ actor, key, signature_sha256: hash }) => `${actor} ${key} ${hash}`;

// `response` is an encoded SignResponse. Gives the line that the log must have for it.
function check({ owner, key, message }, response) {
  const signature = response.subarray(2, 2 + response[1]);
  assert.ok(verifiers[key](message, signature), message);
  return `${tokens[owner].token.id} ${key} ${createHash("sha256").update(signature).digest("hex")}`;
}

const refusalOf = ({ owner, key }) => {
  if (!key.startsWith(owner)) return "KEY_NOT_ALLOWED";
  return key in verifiers ? undefined : "KEY_NOT_FOUND";
};

// In turn: keys that are not cached yet; instant ones alone; with a slow one; with a missing one.
const QUICK = ["a/one", "a/one", "a/two", "b/one", "a/one"];
const MIXES = [QUICK, QUICK, [...QUICK, "a/slow", "a/two"], [...QUICK, "a/absent", "a/two"]];
const itemsOf = (keys, owners) =>
  Array.from({ length: 90 }, (_, i) => ({ owner: owners[i % owners.length], key: keys[i % keys.length], message: `${keys} ${i}` }));
const requestOf = ({ key, message }) => encode([1, key], [2, message]);

test("each of many calls gets its own answer, under its own token, and one line in the log", async () => {
  for (const keys of MIXES) {
    const before = logged().length;
    const items = itemsOf(keys, ["a", "a", "b"]);
    const calls = items.map((item) => {
      const { stream, result } = open("Sign", item.owner);
      stream.end(frame(requestOf(item)));
      return result;
    });
    const lines = (await Promise.all(calls)).flatMap(({ reason, body }, i) => {
      assert.equal(reason, refusalOf(items[i]));
      return reason ? [] : [check(items[i], body.subarray(5))];
    });
    assert.deepEqual(logged().slice(before).map(lineOf).sort(), lines.sort());
  }
});

test("so does each request of a busy stream, in order", async () => {
  const before = logged().length;
  const items = MIXES.flatMap((keys) => itemsOf(keys, ["a"]));
  const { stream, result } = open("SignStream", "a");
  stream.end(Buffer.concat(items.map((item) => frame(encode([1, requestOf(item)])))));
  const { code, body } = await result;
  let end = 0;
  const lines = items.flatMap((item) => {
    const start = end + 5;
    end = start + body.readUInt32BE(end + 1);
    const reply = body.subarray(start, end);
    if (!refusalOf(item)) return [check(item, reply.subarray(4))];
    assert.ok(reply.includes(refusalOf(item)));
    return [];
  });
  assert.deepEqual([code, end], [0, body.length]);
  assert.deepEqual(logged().slice(before).map(lineOf), lines);
});
