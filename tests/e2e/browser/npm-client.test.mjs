// Runs: quick
// The package under Node, against a server that we did not write and that may misbehave.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { CHEAPEST_KSF, peerServer } from "../support/peer-server.mjs";
import { BUILDS, compiled, importPackage, packageDir } from "../support/wasm.mjs";

const { Curvet, CurvetError } = await importPackage("curvet");
const ada = { username: "ada", password: "caf\u00e9 au lait" };

async function setUp({ ksf, edit, ...options } = {}) {
  const server = peerServer({ ksf, edit });
  return { ...server, ...(await Curvet.connect({ ...server, ...options })) };
}

const fails = (promise, reason, more = {}) =>
  assert.rejects(promise, { constructor: CurvetError, reason, ...more });

for (const build of BUILDS) {
  test(`${build}: signs up and logs in with a precompiled module`, async () => {
    const { password, requests } = await setUp({ module: compiled("login", build) });
    const { exportKey } = await password.register(ada);
    assert.deepEqual(await password.login(ada), {
      token: "token-1",
      expireTime: new Date("2030-01-02T03:04:05Z"),
      refreshToken: "",
      accountToken: "",
      exportKey,
      dataKey: exportKey,
    });
    assert.ok(exportKey.some((byte) => byte !== 0));
    assert.doesNotMatch(JSON.stringify(requests), /au lait/);
  });
}

test("a password is the same in either Unicode form, and otherwise exact", async () => {
  const { password } = await setUp();
  await password.register(ada);
  await password.login({ ...ada, password: "cafe\u0301 au lait" });
  await fails(password.login({ ...ada, password: `${ada.password} ` }), "INVALID_CREDENTIALS");
  await fails(password.login({ ...ada, username: "nobody" }), "INVALID_CREDENTIALS");
});

test("parallel logins do not mix", async () => {
  const { password } = await setUp();
  const users = ["a", "b", "c"].map((username) => ({ username, password: `${username}!` }));
  const keys = async (task) => (await Promise.all(users.map(task))).map((r) => r.exportKey);
  const registered = await keys((user) => password.register(user));
  assert.deepEqual(await keys((user) => password.login(user)), registered);
});

test("bad arguments are named, and nothing is sent", async () => {
  const { password, requests } = await setUp();
  for (const bad of ["", "é".repeat(513), "\ud800", undefined, 1234]) {
    await fails(password.login({ ...ada, password: bad }), "INVALID_FIELD", { field: "password" });
  }
  await fails(password.register({ password: "x" }), "INVALID_FIELD", { field: "username" });
  assert.deepEqual(requests, []);
  await password.register({ ...ada, password: "é".repeat(512) });
  for (const options of [undefined, {}, { url: "localhost:9768" }, { url: "/relative" }]) {
    await fails(Curvet.connect(options), "INVALID_FIELD", { field: "url" });
  }
  for (const module of [compiled("curve9767", "simd"), new Uint8Array(8)]) {
    await fails(setUp({ module }), "INVALID_FIELD", { field: "module" });
  }
});

test("absurd Argon2id costs are refused, high or low", async () => {
  const absurd = { memoryKib: [19455, 1048577, 2 ** 32 + 65536], passes: [1, 11], lanes: [0, 256] };
  for (const [name, costs] of Object.entries(absurd)) {
    for (const cost of costs) {
      const { password, requests } = await setUp({ ksf: { ...CHEAPEST_KSF, [name]: cost } });
      await fails(password.register(ada), "KSF_OUT_OF_RANGE");
      await fails(password.login(ada), "KSF_OUT_OF_RANGE");
      assert.equal(requests.length, 2);
    }
  }
});

test("a malformed reply is a typed error", async () => {
  const filled = (size, byte) => Buffer.alloc(size, byte).toString("base64");
  const edits = [
    (reply) => ({ ...reply, ke2: filled(320, 0) }), // the identity
    (reply) => ({ ...reply, ke2: filled(320, 255) }),
    (reply) => ({ ...reply, ke2: reply.ke2.slice(4) }),
    (reply) => ({ ...reply, ke2: "*" }),
    (reply) => ({ ...reply, ksf: undefined }),
    (reply) => ({ ...reply, ksf: { ...reply.ksf, passes: 2.5 } }),
    () => null,
    () => new Response("<h1>Not found</h1>", { status: 404 }),
  ];
  for (const edit of edits) {
    const { password } = await setUp({ edit: (method, reply) => edit(reply) });
    await fails(password.login(ada), "BAD_RESPONSE");
  }
});

test("a proxy's word that the server is away is shown as that", async () => {
  for (const [status, body] of [[502, "<h1>Bad gateway</h1>"], [503, '{"message": "no upstream"}'], [504, ""]]) {
    const { password } = await setUp({ edit: () => new Response(body, { status }) });
    await fails(password.login(ada), "UNAVAILABLE");
  }
});

test("the client's own blinded element is not taken for the server's answer", async () => {
  for (const [flow, sent, answer] of [
    ["register", "registrationRequest", "registrationResponse"],
    ["login", "ke1", "ke2"],
  ]) {
    const edit = (method, reply) => {
      const bytes = Buffer.from(reply[answer], "base64");
      Buffer.from(requests[0][sent], "base64").copy(bytes, 0, 0, 32);
      return { ...reply, [answer]: bytes.toString("base64") };
    };
    const { password, requests } = await setUp({ edit });
    await fails(password[flow](ada), "BAD_RESPONSE");
    assert.equal(requests.length, 1);
  }
});

test("a dropped connection is a typed error", async (t) => {
  const server = createServer((request) => request.socket.destroy());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  const client = await Curvet.connect({ url: `http://127.0.0.1:${server.address().port}` });
  await fails(client.password.login(ada), "NETWORK_ERROR", { message: /connect-src/ });
});

test("aborting stops a login, before it or during Argon2id", async () => {
  const controller = new AbortController();
  const ksf = { ...CHEAPEST_KSF };
  const { password, requests } = await setUp({ ksf });
  await fails(password.login({ ...ada, signal: AbortSignal.abort() }), "ABORTED");
  assert.deepEqual(requests, []);

  await password.register(ada);
  Object.assign(ksf, { memoryKib: 512 * 1024, passes: 10 });
  // A timer can fire only because Argon2id is on another thread.
  setTimeout(() => controller.abort("enough"), 50);
  const signal = controller.signal;
  await fails(password.login({ ...ada, signal }), "ABORTED", { cause: "enough" });
  Object.assign(ksf, CHEAPEST_KSF);
  await password.login(ada);
});

test("a known-client token is kept for its user, even if storage fails", async () => {
  const items = new Map();
  const working = { getItem: async (key) => items.get(key), setItem: (...kv) => items.set(...kv) };
  const refuse = () => assert.fail("storage is blocked");
  const broken = { getItem: refuse, setItem: refuse };
  for (const storage of [undefined, working, broken]) {
    const { password, requests } = await setUp({ storage });
    await password.register(ada);
    await password.login(ada);
    for (const username of [" ADA", "bob"])
      await assert.rejects(password.login({ ...ada, username }));
    const starts = requests.filter(({ method }) => method === "StartLogin");
    const tokens = starts.map(({ knownClientToken }) => knownClientToken);
    assert.deepEqual(tokens, [undefined, "known-1", undefined]);
  }
  assert.deepEqual([...items.values()], ["known-1", "ada"]);
});

const runScript = async (script, ...flags) => {
  const args = [...flags, "--input-type=module", "--eval", script];
  return (await promisify(execFile)(process.execPath, args, { cwd: packageDir })).stdout;
};

const SIGN_UP = `
  import { Curvet } from "curvet";
  import { peerServer } from "${import.meta.resolve("../support/peer-server.mjs")}";
  const { password } = await Curvet.connect(peerServer());
  await password.register({ username: "a", password: "b" }).catch((e) => console.log(e.reason));`;

test("a script ends when its login does", async () => {
  const held =
    "process.getActiveResourcesInfo().filter((kind) => /Timeout|Port|Worker/.test(kind))";
  assert.equal(await runScript(`${SIGN_UP} console.log(${held});`), "[]\n");
});

test("too little memory is a typed error", async () => {
  assert.equal(await runScript(SIGN_UP, "--wasm-max-mem-pages=256"), "OUT_OF_MEMORY\n");
});

test("importing never throws, even without WebAssembly", async () => {
  const script = `
    delete globalThis.WebAssembly;
    await import("curvet/curve9767");
    await import("curvet/bls12-381");
    const { Curvet } = await import("curvet");
    await Curvet.connect({ url: "https://peer.invalid" }).catch(({ reason }) => console.log(reason));`;
  assert.equal(await runScript(script), "UNSUPPORTED\n");
});
