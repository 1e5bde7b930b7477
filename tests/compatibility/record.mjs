// Stores a deployment with each kind of row, unless there is one of this schema version.
// Its master key and other secrets were made for it, and guard nothing.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { populate, serve } from "../e2e/support/every-row.mjs";
import { newSite } from "../e2e/support/operations.mjs";
import { root } from "../e2e/support/server.mjs";

const version = readdirSync(join(root, "server/store/migrations")).length;
const folder = join(root, `tests/compatibility/schema-${version}`);
const skip = existsSync(folder) && !process.argv.includes("--force");

test(`record schema version ${version}`, { skip }, async (t) => {
  const site = newSite({ sqlite: true });
  const fleet = await serve(t, site);
  const made = await populate(fleet, "stored");
  await fleet.stop();
  // The only table that curvetd leaves empty: this is the row that an issuer writes.
  site.edit("INSERT INTO pin_shares (id, issue_time) VALUES ('server', 1)");
  const { rows } = await site.does("check");

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  await site.does("backup", join(folder, "curvet.backup"));
  writeFileSync(join(folder, "curvet.db.gz"), gzipSync(readFileSync(site.path("curvet.db"))));
  const contents = { masterKey: site.masterKey, rows, made };
  writeFileSync(join(folder, "throwaway.json"), `${JSON.stringify(contents, null, 2)}\n`);
});
