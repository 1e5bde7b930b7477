// The demo's backend: serves the page, and one route that needs a curvet token.
// It prints its origin, which curvetd must allow, then reads curvetd's ready line from its input.
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { createInterface } from "node:readline";
import { createRemoteJWKSet, jwtVerify } from "jose";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};
const FOLDERS = [
  ["/", "./public/"],
  ["/", "./dist/"],
  ["/curvet/", "../dist/"],
  ["/curvet/wasm/", "../dist/wasm/"],
];

const files = new Map();
for (const [prefix, folder] of FOLDERS) {
  for (const name of readdirSync(new URL(folder, import.meta.url))) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const body = readFileSync(new URL(folder + name, import.meta.url));
    files.set(prefix + name.replace("index.html", ""), { type, body });
  }
}

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
console.log(`http://127.0.0.1:${server.address().port}`);

const [ready] = await once(createInterface(process.stdin), "line");
const url = `http://${JSON.parse(ready).http}`;
const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", url));
const policy = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self'",
  `connect-src 'self' ${url}`,
  "form-action 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

const json = (status, value) => ({ status, type: "application/json", body: JSON.stringify(value) });

async function me(request) {
  const token = request.headers.authorization?.match(/^Bearer (.+)$/i)?.[1];
  if (!token) return json(401, { error: "log in first" });
  try {
    const expected = { algorithms: ["EdDSA"], issuer: "curvet", audience: "curvet" };
    const { payload } = await jwtVerify(token, keys, expected);
    return json(200, { hello: payload.sub });
  } catch (error) {
    return json(401, { error: error.message });
  }
}

function answer(request) {
  const [path] = request.url.split("?");
  if (path === "/api/config") return json(200, { url });
  if (path === "/api/me") return me(request);
  return files.get(path) ?? json(404, { error: "no such page" });
}

server.on("request", async (request, response) => {
  const { status = 200, type, body } = await answer(request);
  response.writeHead(status, {
    "content-type": type,
    "content-security-policy": policy,
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  });
  response.end(body);
});
