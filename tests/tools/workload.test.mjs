// Stock programs log in as workloads: Vault's clients, and users of the PKCS #11 module.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { AUDIENCE, SUBJECT } from "../e2e/support/issuer.mjs";
import { recipe, shellFor } from "../e2e/support/recipes.mjs";
import { addRole, loginsAt } from "../e2e/support/roles.mjs";
import { cliFor, fileWith } from "../e2e/support/run.mjs";
import { program, root, scratchDir, startServer } from "../e2e/support/server.mjs";
import { startDevVault, VAULT_API, vaultApi } from "../e2e/support/vault.mjs";
import { eventually } from "../e2e/support/wire.mjs";

const server = await startServer({ flags: VAULT_API });
after(() => server.stop());
await cliFor(server).output("key create shop-orders");
const role = await addRole(server, "checkout", { keyPrefixes: ["shop-"] });
const JWT_FILE = "/run/secrets/curvet/jwt";
const python = join(root, "build/venv/bin/python");

test("the vault program and hvac log in, and sign", async () => {
  const shell = shellFor(server, { places: { [JWT_FILE]: fileWith(`${role.jwt}\n`) } });
  writeFileSync(shell.path("login.py"), `import hvac
client = hvac.Client(token="")
for log_in in (client.auth.jwt.jwt_login, client.auth.kubernetes.login):
    log_in("checkout", "${role.jwt}")
    print(client.secrets.transit.sign_data("shop-orders", "AAAA")["data"]["signature"])
    client.logout()`);
  const output = await shell.run(
    recipe("vault.md", "Logging in"),
    "vault write -field=signature transit/sign/shop-orders input=AAAA; echo; vault token renew -increment=24h",
    `VAULT_TOKEN= ${python} login.py`,
  );
  assert.equal(output.match(/^vault:v1:/gm).length, 3);
  assert.match(output, /token_duration +1[45]m/);
});

test("a login's reply has the form of Vault's", async (t) => {
  const vault = await startDevVault();
  t.after(() => vault.stop());
  await vault.api("POST sys/auth/jwt", { type: "jwt" });
  const key = role.issuer.keys[0].publicKey.export({ type: "spki", format: "pem" });
  await vault.api("POST auth/jwt/config", { jwt_validation_pubkeys: [key], jwt_supported_algs: ["ES256"] });
  await vault.api("POST auth/jwt/role/checkout", { role_type: "jwt", user_claim: "sub", bound_audiences: [AUDIENCE] });
  const [ours, theirs] = await Promise.all([server, vault].map(async ({ url }) => {
    const { status, data, auth } = await vaultApi(url)("PUT auth/jwt/login", { role: "checkout", jwt: role.jwt });
    const kinds = Object.entries(auth).map(([name, value]) => [name, value?.constructor.name]);
    return { status, data, metadata: auth.metadata, kinds: Object.fromEntries(kinds) };
  }));
  assert.deepEqual(ours, theirs);
});

test("Vault Agent logs in by either method, and again by itself", async (t) => {
  const brief = await addRole(server, "brief", { tokenLifetime: "3s" });
  const kubernetes = recipe("vault.md", "Vault Agent", "hcl")
    .replace("http://127.0.0.1:9768", server.url).replace(JWT_FILE, brief.file).replace("checkout", "brief");
  const jwt = kubernetes.replace("kubernetes", "jwt").replace("token_path", "remove_jwt_after_reading = false, path");
  await Promise.all([kubernetes, jwt].map(async (config) => {
    const cwd = scratchDir();
    const agent = spawn("vault", ["agent", "-config", fileWith(config)], { cwd, env: { PATH: process.env.PATH, HOME: cwd }, stdio: "ignore" });
    t.after(() => agent.kill("SIGKILL"));
    const [sink, signers] = [join(cwd, "vault-token"), new Set()];
    await eventually(async () => {
      const token = existsSync(sink) && readFileSync(sink, "utf8");
      if (!token || signers.has(token)) return false;
      const { data } = await vaultApi(server.url, token)("PUT transit/sign/shop-orders", { input: "AAAA" });
      if (data?.signature) signers.add(token);
      return signers.size === 2;
    });
  }));
});

test("the PKCS #11 module logs in once for its threads and children, and again when its token ends", async () => {
  const shell = shellFor(server, { env: { ...role.env, PKCS11_MODULE_PATH: program("../lib/libcurvet-pkcs11.so") } });
  writeFileSync(shell.path("sign.py"), `import os, subprocess, pkcs11
from concurrent.futures import ThreadPoolExecutor
token = pkcs11.lib(os.environ["PKCS11_MODULE_PATH"]).get_token(token_label="curvet-ed25519")
def sign(_=None):
    with token.open() as session:
        return session.get_key(pkcs11.ObjectClass.PRIVATE_KEY, label="shop-orders").sign(b"order")
def sign_in_threads():
    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(sign, range(16)))
signatures = sign_in_threads()
if (child := os.fork()) == 0:
    os._exit(0 if sign() in signatures else 1)
assert os.waitpid(child, 0)[1] == 0
subprocess.run(["sh", "-c", os.environ["END_TOKENS"]], env={"PATH": os.environ["PATH"]}, check=True)
assert sign_in_threads() == signatures`);
  const jwks = fileWith(role.issuer.jwks());
  const replace = `curvet --data-dir ${server.dataDir} workload create checkout --replace --issuer ${role.issuer.url} \
    --audience ${AUDIENCE} --jwks-file ${jwks} --claim sub=${SUBJECT} --action keys.read,keys.sign --key-prefix shop- --token-lifetime`;
  for (const [address, lifetime] of [[server.grpc, "1h"], [server.url, "2h"]]) {
    const before = await loginsAt(server);
    await shell.run(`CURVET_SERVER=${address} END_TOKENS='${replace} ${lifetime}' ${python} sign.py`);
    assert.equal((await loginsAt(server)) - before, 2);
  }
  assert.match((await shell.attempt(`CURVET_TOKEN=x ${python} sign.py`)).stderr, /not both/);
});
