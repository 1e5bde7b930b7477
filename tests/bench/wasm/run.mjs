// Measures the npm package under Node, for scripts/bench.py.
// Each file in rows/ maps row names to functions that give {unit, ours, peer, theirs}.
import { readdirSync } from "node:fs";

const prefix = process.argv[2] ?? "";
const folder = new URL("rows/", import.meta.url);

for (const file of readdirSync(folder)) {
  const { default: rows } = await import(new URL(file, folder));
  for (const [name, measure] of Object.entries(rows)) {
    if (name.startsWith(prefix)) console.log(JSON.stringify({ name, ...(await measure()) }));
  }
}
