// Runs the recipes of the docs, as they are written there.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnv, program, root, scratchDir } from "./server.mjs";

/** The code blocks between a heading of a page in docs/using and the next. */
export function recipe(page, heading, language = "sh") {
  const sections = readFileSync(join(root, "docs/using", page), "utf8").split(/^#+ (?=[A-Za-z])/m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  const blocks = [...section.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, "gm"))];
  assert.ok(blocks.length > 0, heading);
  return blocks.map(([, code]) => code).join("");
}

/**
 * A shell in a folder of its own, with `curvet` set up for `server`. A script stops at its first
 * failure, and what it started in the background ends with it. `places` replaces ports and paths.
 */
export function shellFor(server, { env, places = {} } = {}) {
  const dir = scratchDir();
  const variables = { PATH: `${program("")}:${process.env.PATH}`, HOME: dir, CURVET_DATA_DIR: server.dataDir };
  const replacements = Object.entries({ "http://127.0.0.1:9768": server.url, ...places });
  async function attempt(script) {
    const text = replacements.reduce((code, [from, to]) => code.replaceAll(from, to), script);
    const child = spawn("bash", ["-euo", "pipefail", "-c", `trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n${text}`], {
      cwd: dir,
      env: { ...cleanEnv, no_proxy: "*", NO_PROXY: "*", ...variables, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: 120_000,
    });
    const result = { stdout: "", stderr: "" };
    for (const name of Object.keys(result)) child[name].on("data", (chunk) => (result[name] += chunk));
    const [code] = await once(child, "close");
    return { code, ...result };
  }
  return {
    path: (name) => join(dir, name),
    attempt,
    /** All that the scripts print. They must succeed. */
    async run(...scripts) {
      const { code, stdout, stderr } = await attempt(scripts.join("\n"));
      assert.equal(code, 0, stdout + stderr);
      return stdout + stderr;
    },
  };
}
