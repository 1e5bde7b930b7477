import sodium from "libsodium-wrappers";
import { importPackage, seeded } from "../../../e2e/support/wasm.mjs";
import { contest } from "../contest.mjs";

export default {
  async "wasm/curve9767/sign"() {
    await sodium.ready;
    const curve = await (await importPackage("curvet/curve9767")).Curve9767.load();
    const inputs = Array.from({ length: 256 }, (_, i) => ({
      key: curve.keyFromSeed(seeded(`key ${i}`, 32)),
      peerKey: sodium.crypto_sign_seed_keypair(seeded(`key ${i}`, 32)).privateKey,
      message: seeded(`message ${i}`, 32),
    }));
    return contest({
      peer: "libsodium-wrappers Ed25519 sign",
      ours: (i) => inputs[i].key.sign(inputs[i].message).length === 64,
      theirs: (i) =>
        sodium.crypto_sign_detached(inputs[i].message, inputs[i].peerKey).length === 64,
    });
  },
};
