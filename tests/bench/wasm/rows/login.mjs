import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DEFAULT_KSF, peerLogin, peerServer } from "../../../e2e/support/peer-server.mjs";
import { importPackage, loginDownloads, packageDir } from "../../../e2e/support/wasm.mjs";
import { contest } from "../contest.mjs";

const peer = "@serenity-kit/opaque";
const gzipped = (file) => gzipSync(readFileSync(file), { level: 9 }).length;

export default {
  // A whole login by each client, against one server in this process.
  async "wasm/login/time"() {
    const server = peerServer({ ksf: DEFAULT_KSF });
    const call = async (method, request) =>
      (await server.fetch(method, { body: JSON.stringify(request) })).json();
    const client = await (await importPackage("curvet")).Curvet.connect(server);
    const user = { username: "ada", password: "correct horse battery staple" };
    const expected = Buffer.from((await client.password.register(user)).exportKey);
    return contest({
      peer,
      inputs: 1,
      rounds: 15,
      ours: async () => expected.equals((await client.password.login(user)).exportKey),
      theirs: async () =>
        expected.equals((await peerLogin(call, user.username, user.password)).exportKey),
    });
  },

  "wasm/login/size": () => ({
    unit: "bytes",
    ours: loginDownloads().reduce((sum, file) => sum + gzipped(join(packageDir, "dist", file)), 0),
    peer: `${peer}, gzipped`,
    theirs: gzipped(new URL(import.meta.resolve(peer))),
  }),
};
