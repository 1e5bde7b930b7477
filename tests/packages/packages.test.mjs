// Installs what `./run package` made outside the checkout, and does the main job with it.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { fileWith, succeeds } from "../e2e/support/run.mjs";
import { root, scratchDir, startServer } from "../e2e/support/server.mjs";

function built(extension) {
  const dir = join(root, "build/packages");
  return join(
    dir,
    readdirSync(dir).find((name) => name.endsWith(extension)),
  );
}

async function serverFor(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

/** Installs the .deb under a scratch root. `at` gives a path's place there. */
async function installDeb() {
  const top = scratchDir();
  const at = (path) => join(top, path);
  for (const dir of ["var/lib/dpkg", "etc"]) mkdirSync(at(dir), { recursive: true });
  const dpkg = (...args) =>
    succeeds(
      "dpkg",
      [
        `--root=${top}`,
        `--log=${at("log")}`,
        "--force-not-root,script-chrootless,depends",
        ...args,
      ],
      { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } },
    );
  await dpkg("--install", built(".deb"));
  return { at, dpkg };
}

/** Starts the program of an installed unit with its settings, and gives the CLI for it. */
async function startUnit(at, name) {
  const unit = readFileSync(at(`lib/systemd/system/${name}.service`), "utf8");
  const [, path, config] = unit.match(/^ExecStart=(\S+) --config (\S+)$/m);
  const state = `/var/lib/${unit.match(/^StateDirectory=(.*)/m)[1]}`;
  assert.ok(readFileSync(at(config), "utf8").includes(`data_dir = "${state}"`));
  assert.match(unit, new RegExp(`^User=${name}$`, "m"));
  assert.match(readFileSync(at("etc/passwd"), "utf8"), new RegExp(`^${name}:.*:${state}:`, "m"));
  const dataDir = at(state);
  const server = await startServer({ name: at(path), dataDir, flags: ["--config", at(config)] });
  const cli = (...args) => succeeds(at("usr/bin/curvet"), ["--data-dir", dataDir, ...args]);
  return { server, cli };
}

test("the .deb serves, signs, and keeps the keys when purged", async () => {
  const { at, dpkg } = await installDeb();
  const depends = await succeeds("dpkg-deb", ["--field", built(".deb"), "Depends"]);
  assert.match(depends, /libcurl.*libgrpc\+\+.*libsodium/);

  const { server, cli } = await startUnit(at, "curvet");
  try {
    const [order, signature] = [fileWith("Pay Ada 10 coins."), at("order.sig")];
    await cli("key", "create", "orders", "--algorithm", "ed25519");
    await cli("sign", "--key", "orders", "--out", signature, order);
    await cli("verify", "--key", "orders", "--signature-file", signature, order);
    const listing = ["--module", at("usr/lib/libcurvet-pkcs11.so"), "--token-label", "curvet-ed25519", "--list-objects"];
    assert.match(await succeeds("pkcs11-tool", listing, { env: { CURVET_DATA_DIR: server.dataDir } }), /label: +orders/);
  } finally {
    await server.stop();
  }

  await dpkg("--purge", "curvet");
  assert.ok(!existsSync(at("usr/bin/curvetd")));
  assert.ok(existsSync(join(server.dataDir, "master.key")));
});

test("the .deb's PIN issuer gives its share once it has a realm", async (t) => {
  const { at } = await installDeb();
  const unit = at("lib/systemd/system/curvet-pin-issuer.service");
  await succeeds("systemd-analyze", ["security", "--offline=yes", "--threshold=15", unit]);
  await assert.rejects(startUnit(at, "curvet-pin-issuer"), /needs --realm/);

  const config = at("etc/curvet/pin-issuer.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace(/^#(?=\S)/gm, ""));
  const { server, cli } = await startUnit(at, "curvet-pin-issuer");
  t.after(() => server.stop());
  assert.match(await cli("pin", "issuer", "server-share"), /^[0-9a-f]{192}$/);
});

test("the npm tarball signs a user up and logs them in", async (t) => {
  const server = await serverFor(t, { flags: ["--signup", "open"] });
  const cwd = scratchDir();
  writeFileSync(join(cwd, "package.json"), "{}");
  await succeeds("npm", ["install", "--offline", "--no-audit", built(".tgz")], { cwd });
  const program = `
    import { Curvet } from "curvet";
    const client = await Curvet.connect({ url: "${server.url}" });
    const user = { username: "ada", password: "correct horse battery staple" };
    await client.password.register(user);
    console.log((await client.password.login(user)).token);`;
  const token = await succeeds(process.execPath, ["--input-type=module"], { cwd, input: program });
  const { body } = await server.call("AdminService/IntrospectToken", { token });
  assert.equal(body.active, true);
});

test("the wheel signs, and carries its types", async (t) => {
  const server = await serverFor(t);
  const cwd = scratchDir();
  const python = join(root, "build/venv/bin/python"); // It has the wheel's dependencies, but no curvet.
  const pip = ["-m", "pip", "install", "--no-index"];
  await succeeds(python, [...pip, "--dry-run", built(".whl")]);
  await succeeds(python, [...pip, "--no-deps", "--target", cwd, built(".whl")]);
  for (const file of ["py.typed", "v1/signing_pb2.pyi"])
    assert.ok(existsSync(join(cwd, "curvet", file)));
  cpSync(join(root, "clients/python/examples/sign.py"), join(cwd, "sign.py"));
  const env = { CURVET_SERVER: server.grpc, CURVET_TOKEN: server.adminToken };
  assert.match(await succeeds(python, ["sign.py"], { cwd, env }), /^[0-9a-f]{128} valid$/);
});

test("the Python package signs on the oldest protobuf, built from its sdist or editable", async (t) => {
  const server = await serverFor(t);
  const cwd = scratchDir();
  const env = {
    PYTHONPATH: join(root, "build/oldest-protobuf"),
    CURVET_SERVER: server.grpc,
    CURVET_TOKEN: server.adminToken,
  };
  const python = (args, env) => succeeds(join(root, "build/venv/bin/python"), args, { cwd, env });
  const pip = ["-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation"];
  const filter = (path) => !path.endsWith("src/curvet/v1");
  for (const copy of ["built", "edited"]) {
    for (const dir of ["proto", "clients/python"])
      cpSync(join(root, dir), join(cwd, copy, dir), { recursive: true, filter });
  }

  await python(["-m", "build", "--no-isolation", "--outdir", "dist", "built/clients/python"]);
  await python([...pip, "--target", "from-sdist", "--find-links", "dist", "curvet"]);
  await python([...pip, "--target", "editable", "-e", "edited/clients/python"]);
  for (const site of ["from-sdist", "editable"]) {
    const program = `import site; site.addsitedir("${site}")
import curvet, google.protobuf
assert "${cwd}" in curvet.__file__ and "oldest" in google.protobuf.__file__
exec(open("built/clients/python/examples/sign.py").read())`;
    assert.match(await python(["-c", program], env), /^[0-9a-f]{128} valid$/);
  }
});

test("a C program gets libcurvet by pkg-config, find_package and FetchContent", async (t) => {
  const cwd = scratchDir();
  const env = { PKG_CONFIG_PATH: join(cwd, "prefix/lib/pkgconfig"), ROOT: root };
  const shell = (script) => succeeds("bash", ["-ec", script], { cwd, env, timeout: 300_000 });
  const cmake = (dir, flag) =>
    shell(`{ cmake -S c -B ${dir} -G Ninja ${flag}; ninja -C ${dir} -j2 sign; } >&2; ${dir}/sign`);
  cpSync(join(root, "tests/packages/c"), join(cwd, "c"), { recursive: true });

  await shell('cmake --install "$ROOT/build" --component library --prefix first; mv first prefix');
  const output = await shell("cc c/sign.c $(pkg-config --cflags --libs curvet) && ./a.out");
  assert.equal(await cmake("found", '-DCMAKE_PREFIX_PATH="$PWD/prefix"'), output);

  // A repository of the working tree, so that uncommitted changes are tested too.
  await shell(`
    git init -q -b main repository
    (cd "$ROOT" && git ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T -) |
      tar -xC repository
    git -C repository add -A
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm Snapshot`);
  const url = pathToFileURL(join(cwd, "repository"));
  assert.equal(await cmake("fetched", `-DCURVET_URL=${url}`), output);

  const [publicKey, signature] = output
    .split("\n")
    .map((hex) => Buffer.from(hex, "hex").toString("base64"));
  const request = {
    algorithm: "curve9767-schnorr",
    publicKey,
    signature,
    message: btoa("Pay Ada 10 coins."),
  };
  const { body } = await (await serverFor(t)).call("SigningService/Verify", request);
  assert.equal(body.valid, true);
});
