// RFC 9497 by @noble/curves, and the RFC's vectors.
import { ristretto255_oprf } from "@noble/curves/ed25519.js";
import { fromHex, vectors } from "./vectors.mjs";

const NONE = new Uint8Array();
const EPOCH = Buffer.from("epoch 7");

/** noble's three modes, each with its own order of arguments, as one batch interface. */
const { oprf, voprf, poprf } = ristretto255_oprf;
export const MODES = [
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

export const algorithmOf = ({ name }) => `ristretto255-${name.toLowerCase()}`;

/** Each case of the RFC for ristretto255, with lists of bytes. */
export function rfcCases() {
  const list = (text) => text.split(",").map(fromHex);
  return vectors("oprf/allVectors.json")
    .filter(({ identifier }) => identifier === "ristretto255-SHA512")
    .flatMap(({ mode, skSm, pkSm, vectors: cases }) =>
      cases.map((vector) => ({
        mode: MODES[mode],
        secretKey: fromHex(skSm),
        publicKey: pkSm && fromHex(pkSm),
        info: fromHex(vector.Info ?? ""),
        inputs: list(vector.Input),
        blinded: list(vector.BlindedElement),
        evaluated: list(vector.EvaluationElement),
        outputs: list(vector.Output),
      })),
    );
}
