// What every way to reach the maps must agree with: @noble/curves, and published vectors.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { ed25519, ed25519_hasher, ristretto255_hasher } from "@noble/curves/ed25519.js";
import { p256, p256_hasher } from "@noble/curves/nist.js";
import { secp256k1, secp256k1_hasher } from "@noble/curves/secp256k1.js";
import { bytesToNumberLE, numberToBytesLE } from "@noble/curves/utils.js";
import { root } from "./server.mjs";
import { fromHex, seeded, toHex, vectors, vectorsDir } from "./vectors.mjs";

const toBytes = (point) => point.toBytes();
const CURVES = {
  BLS12381G1: { map: "SHA-256_SSWU", hasher: bls12_381.G1, Point: bls12_381.G1.Point },
  BLS12381G2: { map: "SHA-256_SSWU", hasher: bls12_381.G2, Point: bls12_381.G2.Point },
  P256: { map: "SHA-256_SSWU", hasher: p256_hasher, Point: p256.Point },
  secp256k1: { map: "SHA-256_SSWU", hasher: secp256k1_hasher, Point: secp256k1.Point },
  edwards25519: { map: "SHA-512_ELL2", hasher: ed25519_hasher, Point: ed25519.Point },
  curve25519: {
    map: "SHA-512_ELL2",
    hasher: ed25519_hasher,
    encode: (point) => ed25519.utils.toMontgomery(point.toBytes()),
  },
};

/** The encoding, in hex, of a vector's point, whose coordinates are "0x.." or "0x..,0x..". */
export function compressed(curve, { x, y }) {
  if (curve === "curve25519") return toHex(numberToBytesLE(BigInt(x), 32));
  const element = (text) =>
    text.includes(",")
      ? bls12_381.fields.Fp2.fromBigTuple(text.split(",").map(BigInt))
      : BigInt(text);
  return CURVES[curve].Point.fromAffine({ x: element(x), y: element(y) }).toHex();
}

// Each of the next three gives a list of { suite, dst, message, point }, the point in hex.

export const rfcHashes = () =>
  readdirSync(join(vectorsDir, "hash-to-curve"))
    .filter((file) => file.includes("_XMD_"))
    .map((file) => vectors(`hash-to-curve/${file}`))
    .flatMap(({ ciphersuite: suite, dst, vectors: cases }) =>
      cases.map(({ msg, P }) => {
        return { suite, dst, message: msg, point: compressed(suite.split("_")[0], P) };
      }),
    );

export const swiftec = JSON.parse(readFileSync(join(root, "tests/vectors/swiftec.json"), "utf8"));
export const swiftecHashes = () =>
  Object.entries(swiftec.suites).flatMap(([suite, { dst, hashes }]) =>
    hashes.map(({ msg, P }) => ({ suite, dst, message: msg, point: P })),
  );

/** Every suite of RFC 9380, with tags on both sides of the 255 bytes past which they are hashed. */
export function nobleHashes() {
  const suites = Object.entries(CURVES).flatMap(([curve, { map, hasher, encode = toBytes }]) => [
    [`${curve}_XMD:${map}_RO_`, (...args) => encode(hasher.hashToCurve(...args))],
    [`${curve}_XMD:${map}_NU_`, (...args) => encode(hasher.encodeToCurve(...args))],
  ]);
  suites.push([
    "ristretto255_XMD:SHA-512_R255MAP_RO_",
    (...args) => ristretto255_hasher.hashToCurve(...args).toBytes(),
  ]);
  return suites.flatMap(([suite, hash]) =>
    [1, 255, 256, 1024].map((size) => {
      const [dst, message] = [seeded(suite, size), seeded(`message ${suite}`, size - 1)];
      return { suite, dst, message, point: toHex(hash(message, { DST: dst })) };
    }),
  );
}

/** The rows of one of BIP-324's tables, with each cell as bytes. */
export function bip324(table) {
  const text = readFileSync(join(vectorsDir, `secp256k1/${table}_test_vectors.csv`), "utf8");
  const [names, ...rows] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const cell = (hex) => fromHex(hex.length % 2 ? `0${hex}` : hex);
  return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, cell(row[i])])));
}

/** The X25519 public key in a uniform string, by the definition in curvet/curve25519.h. */
export function nobleDecode25519(encoded) {
  let sum = ed25519.Point.ZERO;
  for (let at = 0; at < encoded.length; at += 32) {
    const r = BigInt.asUintN(254, bytesToNumberLE(encoded.subarray(at, at + 32)));
    sum = sum.add(ed25519_hasher.mapToCurve(r)); // which also multiplies by 8
  }
  return ed25519.utils.toMontgomery(sum.multiply(ed25519.Point.Fn.inv(8n)).toBytes());
}

/** A point of Curve25519 whose order is twice the prime. */
export const withTorsion = ed25519.utils.toMontgomery(
  ed25519.Point.BASE.add(
    ed25519.Point.fromAffine({ x: 0n, y: ed25519.Point.Fp.neg(1n) }),
  ).toBytes(),
);

/** For each format that encodes, a point of prime order. */
export const GENERATORS = {
  "curve25519-elligator-squared": numberToBytesLE(9n, 32),
  "gls254-elligator-squared": fromHex(
    "797d4a56f3e74d615aad09b2f7dd600af7f64865a867c511262181889b6cc133",
  ),
  "secp256k1-ellswift": secp256k1.Point.BASE.toBytes(),
};
