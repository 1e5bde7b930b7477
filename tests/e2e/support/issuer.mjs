// A platform that gives its workloads JWTs, which the npm package jose makes.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { SignJWT } from "jose";
import { newKeyPair } from "./key-pairs.mjs";

export const SUBJECT = "system:serviceaccount:prod:signer";
export const AUDIENCE = "curvet.example";
export const now = () => Math.floor(Date.now() / 1000);

const SHAPES = {
  ES256: ["ec", { namedCurve: "P-256" }],
  ES384: ["ec", { namedCurve: "P-384" }],
  EdDSA: ["ed25519"],
};

let keys = 0;

export function newKey(alg = "ES256", shape = SHAPES[alg] ?? ["rsa", { modulusLength: 2048 }]) {
  const pair = newKeyPair(...shape);
  const kid = `key-${keys++}`;
  return { ...pair, alg, kid, jwk: { ...pair.publicKey.export({ format: "jwk" }), kid, use: "sig" } };
}

/** It signs with the last of its `keys`. */
export function newIssuer({ url = "https://issuer.example", key = newKey() } = {}) {
  const issuer = {
    url,
    keys: [key],
    jwks: () => JSON.stringify({ keys: issuer.keys.map(({ jwk }) => jwk) }),
    claims: (more) => ({ iss: issuer.url, aud: [AUDIENCE], sub: SUBJECT, iat: now(), exp: now() + 600, ...more }),
    jwt(claims, { key: signer = issuer.keys.at(-1), ...header } = {}) {
      return new SignJWT(issuer.claims(claims)).setProtectedHeader({ alg: signer.alg, kid: signer.kid, ...header }).sign(signer.privateKey);
    },
    /** The part of a RoleSpec that takes its usual JWT. */
    spec: () => ({ issuer: issuer.url, audience: AUDIENCE, claims: [{ name: "sub", values: [SUBJECT] }], jwks: issuer.jwks() }),
  };
  return issuer;
}

/**
 * The same with discovery on loopback, until the test ends. `requests` lists the paths that were
 * asked for. `answer`, if set, is a request handler that replaces the usual one, which it is also given.
 */
export async function serveIssuer(t, { tls, key, path = "" } = {}) {
  const issuer = Object.assign(newIssuer({ key }), { requests: [], answer: undefined });
  const handle = (request, response) => {
    issuer.requests.push(request.url);
    const document = { issuer: issuer.url, jwks_uri: `${issuer.origin}/keys` };
    const usual = (changes) => {
      if (request.url === "/keys") return response.end(issuer.jwks());
      if (request.url !== `${path.replace(/\/$/, "")}/.well-known/openid-configuration`) return response.writeHead(404).end();
      return response.end(JSON.stringify({ ...document, ...changes }));
    };
    if (issuer.answer) issuer.answer(request, response, usual);
    else usual();
  };
  const server = (tls ? createTlsServer(tls, handle) : createServer(handle)).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  issuer.origin = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  issuer.url = issuer.origin + path;
  const { spec } = issuer;
  issuer.spec = () => ({ ...spec(), jwks: "" });
  return issuer;
}
