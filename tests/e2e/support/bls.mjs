// BLS signatures by @noble/curves, and points that must never be accepted.
import { bls12_381 as noble } from "@noble/curves/bls12-381.js";
import { numberToBytesBE } from "@noble/curves/utils.js";
import { seeded } from "./vectors.mjs";

const { Fr } = noble.fields;

/** A point of the curve whose order is prime to r, and which no pairing therefore sees. */
function torsionOf({ Point }) {
  const { Fp } = Point;
  for (let x = Fp.ONE; ; x = Fp.add(x, Fp.ONE)) {
    const square = Fp.add(Fp.mul(Fp.sqr(x), x), Point.CURVE().b);
    if (!Fp.eql(Fp.pow(square, (Fp.ORDER - 1n) / 2n), Fp.ONE)) continue;
    const point = new Point(x, Fp.sqrt(square), Fp.ONE);
    let product = Point.ZERO;
    for (const bit of Fr.ORDER.toString(2)) {
      product = bit === "1" ? product.double().add(point) : product.double();
    }
    return product;
  }
}

/** Zcash's compressed form, which noble writes only for points of the subgroup. */
function compress(point) {
  const { x, y } = point.toAffine();
  const parts = (element) => (typeof element === "bigint" ? [element] : [element.c1, element.c0]);
  const bytes = Buffer.concat(parts(x).map((part) => numberToBytesBE(part, 48)));
  const isLarger = 2n * parts(y).find((part) => part !== 0n) > noble.fields.Fp.ORDER;
  bytes[0] |= isLarger ? 0xa0 : 0x80;
  return bytes;
}

function groupOf(group, size) {
  const torsion = torsionOf(group);
  const read = (bytes) => group.Point.fromBytes(bytes);
  return {
    identity: Buffer.concat([Buffer.of(0xc0)], size),
    negate: (bytes) => read(bytes).negate().toBytes(),
    sum: (list) =>
      list
        .map(read)
        .reduce((a, b) => a.add(b))
        .toBytes(),
    /** Two points outside the subgroup, with the sum and the pairings of the two that are given. */
    spoil: (a, b) => [compress(read(a).add(torsion)), compress(read(b).subtract(torsion))],
  };
}

const [G1, G2] = [groupOf(noble.G1, 48), groupOf(noble.G2, 96)];
const VARIANTS = [
  { variant: "minpk", peer: noble.longSignatures, keys: G1, signatures: G2, hashTo: "G2" },
  { variant: "minsig", peer: noble.shortSignatures, keys: G2, signatures: G1, hashTo: "G1" },
];

/** The six algorithms of the CFRG's draft. */
export const ALGORITHMS = VARIANTS.flatMap(({ variant, peer, keys, signatures, hashTo }) =>
  Object.entries({ basic: "NUL", aug: "AUG", pop: "POP" }).map(([scheme, tag]) => ({
    algorithm: `bls12-381-${variant}-${scheme}`,
    scheme,
    keys,
    signatures,
    signer(label) {
      const secret = Fr.toBytes(Fr.create(BigInt(`0x${seeded(label, 48).toString("hex")}`)));
      const publicKey = peer.getPublicKey(secret).toBytes();
      const sign = (kind, message) => {
        const dst = `BLS_${kind}_BLS12381${hashTo}_XMD:SHA-256_SSWU_RO_${tag}_`;
        return peer.sign(peer.hash(message, dst), secret).toBytes();
      };
      return {
        secret,
        publicKey,
        sign: (message) =>
          sign("SIG", scheme === "aug" ? Buffer.concat([publicKey, message]) : message),
        prove: () => sign("POP", publicKey),
      };
    },
  })),
);
