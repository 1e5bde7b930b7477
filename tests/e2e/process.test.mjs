// What the operating system sees of a running server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cleanEnv, program, scratchDir } from "./support/server.mjs";

const NOBODY = 65534;

// Linux shows that a process is not dumpable by giving its /proc files to root. So the server must
// run as another user, from a copy that this user can reach.
test("the server's memory is never dumped", async (t) => {
  const dir = scratchDir();
  chmodSync(dir, 0o777);
  copyFileSync(program("curvetd"), join(dir, "curvetd"));
  const listen = ["grpc", "http", "metrics"].map((port) => `--${port}-listen=127.0.0.1:0`);
  const child = spawn(join(dir, "curvetd"), ["--data-dir", join(dir, "data"), ...listen], {
    cwd: dir,
    env: cleanEnv,
    uid: process.getuid() || NOBODY,
  });
  t.after(() => child.kill("SIGKILL"));
  await once(child.stdout, "readable");
  assert.ok(child.stdout.read(), "the server must start");
  assert.match(readFileSync(`/proc/${child.pid}/limits`, "utf8"), /^Max core file size +0 +0 /m);
  assert.equal(statSync(`/proc/${child.pid}/status`).uid, 0);
});
