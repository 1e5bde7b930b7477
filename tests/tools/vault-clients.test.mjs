// The recipes of docs/using/vault.md, with the stock programs.
import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { recipe, shellFor } from "../e2e/support/recipes.mjs";
import { cliFor } from "../e2e/support/run.mjs";
import { root, startServer } from "../e2e/support/server.mjs";
import { runVault, VAULT_API, vaultApi } from "../e2e/support/vault.mjs";
import { eventually, freePort } from "../e2e/support/wire.mjs";

const server = await startServer({ flags: VAULT_API });
after(() => server.stop());
const shell = shellFor(server, { env: { SOPS_DISABLE_VERSION_CHECK: "1" } });
const setUp = recipe("vault.md", "Setting a client up");
const follow = (heading, ...more) => shell.run(setUp, recipe("vault.md", heading), ...more);
const read = (name) => readFileSync(shell.path(name), "utf8");

test("the vault program", async () => {
  assert.match(await follow("The vault program"), /^Sealed +false$[^]*^card$/m);
  const output = await shell.run(setUp, `
    VAULT_TOKEN= vault login -no-print "$VAULT_TOKEN"; test "$(cat .vault-token)" = "$VAULT_TOKEN"
    vault token lookup
    VAULT_TOKEN=$(curvet token create --action keys.read --all-keys --lifetime 1h) vault token renew
    vault write transit/keys/cli type=ecdsa-p256 exportable=true
    vault list transit/keys
    vault write transit/verify/cli input=AAAA signature=$(vault write -field=signature transit/sign/cli input=AAAA)
    vault write transit/verify/cli input=AAAA hmac=$(vault write -field=hmac transit/hmac/cli input=AAAA)
    vault write transit/rewrap/orders ciphertext=@card.enc
    vault write -f transit/datakey/plaintext/orders
    echo '{"batch_input": [{"plaintext": "AAAA"}]}' | vault write transit/encrypt/orders -
    vault read transit/export/signing-key/cli/1
    vault write transit/keys/cli/config deletion_allowed=true auto_rotate_period=24h
    vault delete transit/keys/cli
    if vault read transit/keys/cli; then exit 1; fi`);
  assert.equal(output.match(/^valid +true$/gm).length, 2);
  assert.match(output, /token_duration +(59m|1h)[^]*^cli\norders$[^]*vault:v2:[^]*BEGIN EC PRIVATE KEY[^]*No value found/m);
});

test("cosign", async () => {
  assert.match(await follow("cosign"), /Verified OK/);
  const signature = Buffer.from(read("release.sig"), "base64");
  assert.ok(verify("sha256", Buffer.from(read("release.txt")), createPublicKey(read("cosign.pub")), signature));
  const check = recipe("vault.md", "cosign").replace(/[^]*(?=cosign verify-blob)/, "echo more >>release.txt\n");
  assert.notEqual((await shell.attempt(setUp + check)).code, 0);
});

test("sops", async () => {
  assert.match(await follow("sops"), /^password: hunter2$/m);
  assert.match(read("secrets.enc.yaml"), /^password: ENC\[[^]*vault:v1:/);
});

test("hvac", async () => {
  writeFileSync(shell.path("recipe.py"), recipe("vault.md", "hvac", "python"));
  const python = join(root, "build/venv/bin/python");
  assert.match(await shell.run(setUp, `${python} recipe.py`, `${python} ${join(root, "tests/tools/hvac_calls.py")}`), /^True$/m);
});

test("a real Vault unseals with a key in curvet, also after a rotation", async (t) => {
  await follow("Unsealing a Vault");
  const address = `127.0.0.1:${await freePort()}`;
  writeFileSync(shell.path("vault.hcl"), `disable_mlock = true
    storage "file" { path = "${shell.path("storage")}" }
    listener "tcp" {
      address = "${address}"
      tls_disable = true
    }`);
  const start = () => runVault(["seal.hcl", "vault.hcl"].map((name) => `-config=${shell.path(name)}`), "Vault server started");
  let vault = await start();
  t.after(() => vault.stop());
  const anyone = vaultApi(`http://${address}`);
  const isActive = async () => (await anyone("GET sys/health")).status === 200;
  const { root_token: token } = await anyone("PUT sys/init", { recovery_shares: 1, recovery_threshold: 1 });
  await eventually(isActive);
  const api = vaultApi(`http://${address}`, token);
  await api("PUT cubbyhole/kept", { value: "a secret" });

  await vault.stop();
  await cliFor(server).output("key rotate unseal");
  vault = await start();
  await eventually(isActive);
  assert.equal((await anyone("GET sys/seal-status")).type, "transit");
  assert.equal((await api("GET cubbyhole/kept")).data.value, "a secret");
});
