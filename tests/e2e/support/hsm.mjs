// A SoftHSM token in a directory of its own, made by the stock tools.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "./server.mjs";

export const SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so";
export const PIN = "pin with spaces";

/** The programs that use it need `env`. */
export function newHsm(...keys) {
  const [tokens, dir] = [scratchDir(), scratchDir()];
  const env = { SOFTHSM2_CONF: join(dir, "softhsm2.conf") };
  const pinFile = join(dir, "pin");
  writeFileSync(env.SOFTHSM2_CONF, `directories.tokendir = ${tokens}\nlog.level = ERROR\n`);
  writeFileSync(pinFile, `${PIN}\n`);
  const stock = (command, ...words) =>
    execFileSync(command, words, { env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" });
  const hsm = {
    env,
    addToken: () => stock("softhsm2-util", "--init-token", "--free", "--label", "curvet", "--pin", PIN, "--so-pin", "officer"),
    eraseToken: () => stock("pkcs11-tool", "--module", SOFTHSM, "--token-label", "curvet", "--init-token", "--label", "curvet", "--so-pin", "officer"),
    tool: (...words) => stock("pkcs11-tool", "--module", SOFTHSM, "--token-label", "curvet", "--pin", PIN, ...words),
    addKey: (label) => hsm.tool("--keygen", "--key-type", "AES:32", "--sensitive", "--private", "--label", label),
    uri: (key, { token = "curvet", module = SOFTHSM, pin = pinFile } = {}) =>
      `pkcs11:token=${token};object=${key}?module-path=${module}&pin-source=${pin}`,

    /** SoftHSM has no limit on tries, so this sets a flag of CK_TOKEN_INFO where the token stores them. */
    withFlag: async (flag, work) => {
      const path = join(tokens, readdirSync(tokens)[0], "token.object");
      const before = readFileSync(path);
      const bytes = Buffer.from(before);
      const at = bytes.indexOf("000000008000534b", 0, "hex") + 20; // past the attribute, its kind, and the high half
      bytes.writeUInt32BE(bytes.readUInt32BE(at) | flag, at);
      writeFileSync(path, bytes);
      await work();
      writeFileSync(path, before);
    },
  };
  hsm.addToken();
  keys.forEach(hsm.addKey);
  return hsm;
}

/** OpenSC's module that logs each call on its way to SoftHSM. */
export function newSpy() {
  const log = join(scratchDir(), "calls");
  return {
    module: readdirSync("/usr/lib").map((folder) => `/usr/lib/${folder}/pkcs11-spy.so`).find(existsSync),
    env: { PKCS11SPY: SOFTHSM, PKCS11SPY_OUTPUT: log },
    count: (name) => readFileSync(log, "utf8").split("\n").filter((line) => line.endsWith(`: ${name}`)).length,
  };
}
