import { createPrivateKey, createPublicKey, generateKeyPairSync } from "node:crypto";

/**
 * As generateKeyPairSync, whose keys share a lock with the job that made them. Node.js 20 deadlocks
 * if it collects that job while it exports one as a JWK.
 */
export function newKeyPair(type, options) {
  const encoding = { format: "jwk" };
  // eslint-disable-next-line no-restricted-syntax
  const made = generateKeyPairSync(type, { ...options, privateKeyEncoding: encoding, publicKeyEncoding: encoding });
  const privateKey = createPrivateKey({ ...encoding, key: made.privateKey });
  return { privateKey, publicKey: createPublicKey(privateKey) };
}
