// Chromium, and projects that have installed the packed npm package.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { scratchDir } from "./server.mjs";
import { packageDir } from "./wasm.mjs";

export const launchChromium = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** A new project, after `npm install curvet-VERSION.tgz`. */
export function projectWithPackage() {
  const cwd = scratchDir();
  const npm = (...args) => execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" });
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  npm("install", "--offline", "--no-audit", `./${npm("pack", packageDir).trim()}`);
  return cwd;
}

/** Serves a folder as a CDN would. A page's policy is the `csp` in its query. */
export async function serveFolder(folder) {
  const fetched = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const file = join(folder, pathname);
    if (!extname(file) || !existsSync(file)) return response.writeHead(404).end();
    fetched.push(pathname);
    response.writeHead(200, {
      "content-type": extname(file) === ".html" ? "text/html" : "text/javascript",
      "access-control-allow-origin": "*",
      ...(searchParams.has("csp") && { "content-security-policy": searchParams.get("csp") }),
    });
    response.end(readFileSync(file));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, fetched };
}
