import { bls12_381 } from "@noble/curves/bls12-381.js";
import { importPackage, seeded } from "../../../e2e/support/wasm.mjs";
import { contest } from "../contest.mjs";

export default {
  // Both sides start from bytes: they decode, check subgroups, hash and pair.
  async "wasm/bls12-381/verify_minpk"() {
    const bls = await (await importPackage("curvet/bls12-381")).Bls12381.load();
    const noble = bls12_381.longSignatures;
    const algorithm = "bls12-381-minpk-basic";
    const inputs = Array.from({ length: 256 }, (_, i) => {
      const secret = Buffer.concat([Buffer.of(1), seeded(`key ${i}`, 31)]);
      const message = seeded(`message ${i}`, 32);
      const signature = noble.sign(noble.hash(message), secret).toBytes();
      return { algorithm, publicKey: noble.getPublicKey(secret).toBytes(), message, signature };
    });
    return contest({
      peer: "@noble/curves",
      rounds: 3,
      ours: (i) => bls.verify(inputs[i]),
      theirs: (i) =>
        noble.verify(inputs[i].signature, noble.hash(inputs[i].message), inputs[i].publicKey),
    });
  },
};
