"""Runs the benchmarks whose names start with a prefix, and sets them beside their targets.

A runner takes the prefix as its argument and prints one JSON object a line:
{"name", "unit", "ours", "peer", "theirs"}. Lower is better.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path
from typing import TypedDict

ROOT = Path(__file__).resolve().parent.parent
# The start of a row's name picks its runner; build_bench_NAME in build.sh prepares it.
RUNNERS = {
    "m0": ["build/bin/curvet_m0_bench", "m0"],
    "m4": ["build/bin/curvet_m0_bench", "m4"],
    "x86": ["build/bin/curvet_bench"],
    "research": ["build/bin/curvet_research_bench"],
    "service": ["./run", "node", "tests/bench/service/run.mjs"],
    "service/batch": ["build/bin/curvet_grpc_bench", "service/batch"],
    "service/grpc": ["build/bin/curvet_grpc_bench", "service/grpc"],
    "service/scale": ["build/bin/curvet_scale_bench"],
    "wasm": ["./run", "node", "tests/bench/wasm/run.mjs"],
    "web": ["./run", "node", "tests/bench/web/run.mjs"],
}


class Row(TypedDict):
    name: str
    unit: str
    ours: float
    peer: str
    theirs: float


def read_targets() -> dict[str, dict[str, str]]:
    with open(ROOT / "tests/bench/targets.tsv", newline="") as file:
        return {target["name"]: target for target in csv.DictReader(file, delimiter="\t")}


def describe(row: Row, target: dict[str, str] | None) -> str:
    ratio = row["ours"] / row["theirs"]
    verdict = ""
    if target:
        figure = ratio if target["unit"] == "ratio" else row["ours"]
        floor, goal = float(target["floor"]), float(target["goal"])
        met = "goal met" if figure <= goal else "floor met" if figure <= floor else "FLOOR MISSED"
        verdict = f"{met} ({target['floor']}, {target['goal']})"
    return (
        f"{row['name']:<38}{row['ours']:>12,.0f}{row['theirs']:>12,.0f} {row['unit']:<7}"
        f"{ratio:>6.2f}  {verdict:<32}{row['peer']}"
    )


def runners_for(prefix: str) -> list[str]:
    owners = [name for name in RUNNERS if prefix == name or prefix.startswith(name + "/")]
    return sorted({*sorted(owners)[-1:], *(name for name in RUNNERS if name.startswith(prefix))})


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description="Measures curvet and peers.")
    parser.add_argument("prefix", nargs="?", default="", help="such as m0 or x86/curve9767")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows to FILE")
    options = parser.parse_args()

    runners = runners_for(options.prefix)
    for name in runners:  # Everything is built before anything is timed.
        if subprocess.run([ROOT / "run", "bench-runner", name.replace("/", "_")]).returncode != 0:
            return 2

    targets = read_targets()
    rows: list[Row] = []
    print(f"{'row':<38}{'ours':>12}{'theirs':>12} {'unit':<7}{'ratio':>6}  {'floor, goal':<32}peer")
    for name in runners:
        command = [*RUNNERS[name], options.prefix]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as runner:
            for line in runner.stdout or []:
                rows.append(json.loads(line))
                print(describe(rows[-1], targets.get(rows[-1]["name"])), flush=True)
        if runner.returncode != 0:
            print(f"error: the {name} benchmarks failed", file=sys.stderr)
            return 2
    if not rows:
        print(f"error: no benchmark that starts with '{options.prefix}' ran", file=sys.stderr)
        return 2
    if options.json:
        options.json.write_text(json.dumps(rows, indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
