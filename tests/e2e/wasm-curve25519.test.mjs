// The core's OPRF and its maps to Curve25519, in WebAssembly, against @noble/curves.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ed25519, ed25519_hasher, ristretto255_oprf, x25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import { BUILDS, fromHex, instantiate, seeded, toHex } from "./support/wasm.mjs";

const NONE = new Uint8Array();
const EPOCH = Buffer.from("epoch 7");
const inputs = Array.from({ length: 11 }, (_, i) => seeded(`input ${i}`, 29 * i));
const split = (bytes) => inputs.map((_, i) => bytes.slice(32 * i, 32 * i + 32));

/** noble's three modes, each with its own order of arguments, as one batch interface. */
const { oprf, voprf, poprf } = ristretto255_oprf;
const MODES = [
  {
    name: "OPRF",
    suite: oprf,
    info: NONE,
    blind: (input) => oprf.blind(input),
    serve: (keys, blinded) => ({
      evaluated: blinded.map((element) => oprf.blindEvaluate(keys.secretKey, element)),
      proof: NONE,
    }),
    finish: (items) => items.map((item) => oprf.finalize(item.input, item.blind, item.evaluated)),
  },
  {
    name: "VOPRF",
    suite: voprf,
    info: NONE,
    blind: (input) => voprf.blind(input),
    serve: (keys, blinded) => voprf.blindEvaluateBatch(keys.secretKey, keys.publicKey, blinded),
    finish: (items, proof, keys) => voprf.finalizeBatch(items, keys.publicKey, proof),
  },
  {
    name: "POPRF",
    suite: poprf(EPOCH),
    info: EPOCH,
    blind: (input, keys) => poprf(EPOCH).blind(input, keys.publicKey),
    serve: (keys, blinded) => poprf(EPOCH).blindEvaluateBatch(keys.secretKey, blinded),
    finish: (items, proof) => poprf(EPOCH).finalizeBatch(items, proof, items[0].tweakedKey),
  },
];

/** The X25519 public key in a uniform string, by the definition in curvet/curve25519.h. */
function decodeUniform(encoded) {
  let sum = ed25519.Point.ZERO;
  for (let at = 0; at < encoded.length; at += 32) {
    const r = BigInt.asUintN(254, bytesToNumberLE(encoded.subarray(at, at + 32)));
    sum = sum.add(ed25519_hasher.mapToCurve(r)); // which also multiplies by 8
  }
  return ed25519.utils.toMontgomery(sum.multiply(ed25519.Point.Fn.inv(8n)).toBytes());
}

for (const build of BUILDS) {
  const core = instantiate("whole-core", build);
  const succeed = (name, ...args) => assert.equal(core.call(name, ...args), 0, name);

  for (const [mode, { name, suite, info, blind, serve, finish }] of MODES.entries()) {
    const seed = seeded(name, 32);
    const keys = suite.deriveKeyPair(seed, EPOCH);
    const withInfo = [info, info.length];
    const expected = inputs.map((input) => toHex(suite.evaluate(keys.secretKey, input)));

    test(`${build}: noble's ${name} client accepts our server`, () => {
      const key = fromHex(core.get("curvet_oprf_derive_key", 32, mode, seed, EPOCH, EPOCH.length));
      const items = inputs.map((input) => ({ input, ...blind(input, keys) }));
      const blinded = Buffer.concat(items.map((item) => item.blinded));
      const evaluated = new Uint8Array(blinded.length);
      const proof = new Uint8Array(64);
      const request = [mode, key, blinded, items.length, ...withInfo, seeded("nonce", 64)];
      succeed("curvet_oprf_blind_evaluate", { output: evaluated }, { output: proof }, ...request);
      const answered = split(evaluated).map((element, i) => ({ ...items[i], evaluated: element }));
      assert.deepEqual(finish(answered, proof, keys).map(toHex), expected);
    });

    test(`${build}: our ${name} client accepts noble's server`, () => {
      const blinds = inputs.map(() => new Uint8Array(32));
      const blinded = inputs.map((input, i) => {
        const output = new Uint8Array(32);
        const request = [mode, input, input.length, seeded(`blind ${i}`, 64)];
        succeed("curvet_oprf_blind", { output: blinds[i] }, { output }, ...request);
        return output;
      });
      const { evaluated, proof } = serve(keys, blinded);
      const batch = [blinds, blinded, evaluated].map((list) => Buffer.concat(list));
      const args = [mode, { list: inputs }, ...batch, inputs.length, proof, keys.publicKey];
      const outputs = core.get("curvet_oprf_finalize", 64 * inputs.length, ...args, ...withInfo);
      assert.equal(outputs, expected.join(""));
    });
  }

  test(`${build}: hashing to edwards25519 and curve25519 agrees with noble`, () => {
    for (const [i, message] of inputs.entries()) {
      const DST = seeded(`tag ${i}`, 1 + 30 * i);
      const args = [message, message.length, DST, DST.length];
      for (const kind of ["hash", "encode"]) {
        const point = ed25519_hasher[`${kind}ToCurve`](message, { DST }).toBytes();
        assert.equal(core.get(`curvet_edwards25519_${kind}_to_curve`, 32, ...args), toHex(point));
        assert.equal(
          core.get(`curvet_curve25519_${kind}_to_curve`, 32, ...args),
          toHex(ed25519.utils.toMontgomery(point)),
        );
      }
    }
  });

  test(`${build}: noble's Elligator 2 finds the public key in our uniform strings`, () => {
    for (const size of [32, 64]) {
      for (let i = 0; i < 8; i++) {
        const key = new Uint8Array(32);
        const encoded = new Uint8Array(size);
        const seed = seeded(`key ${i}`, 32);
        succeed(
          "curvet_x25519_uniform_keygen",
          { output: key },
          { output: encoded },
          size,
          0,
          seed,
        );
        assert.equal(toHex(decodeUniform(encoded)), toHex(x25519.getPublicKey(key)));
      }
    }
  });
}
