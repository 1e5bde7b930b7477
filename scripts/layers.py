"""Holds server/ to the layers that docs/architecture.md draws: who includes whom, where SQL is.

In the core, it keeps tests of the processor to each folder's back_end.h.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A part may include itself and those on lower lines, but not its neighbours. Each folder under
# login/ and faces/ is a part of its own.
LAYERS = [
    ["programs"],
    ["faces"],
    ["login", "devices"],
    ["identity", "keys", "curves"],
    ["access", "outbox"],
    ["transport"],
    ["rpc", "crypto"],
    ["store"],
    ["base"],
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
INCLUDE = re.compile(r'#\s*include\s*["<]([^">]+)[">]')
SQL = re.compile(r'"\s*(SELECT|INSERT INTO|UPDATE|DELETE FROM|CREATE TABLE|PRAGMA|SAVEPOINT) ')
RUNS_SQL = re.compile(r"\b(sql|tx_?)(\.|->)(Query|Execute\w*|Any|All|One|RunScript)\(")
PROCESSOR = re.compile(
    r"\b(cpu_has|CPU_CHOOSE|CURVET_(X86_64|THUMB\w+|WASM_SIMD)|__(x86_64|aarch64|arm|wasm)\w*__)\b"
)
MAY_TEST_PROCESSOR = re.compile(r"^base/|/(x86_64|armv6m|armv7em|wasm)/|/back_end\.h$")


def part_of(path: str) -> str:
    folders = path.split("/")[:-1]
    return "/".join(folders[: 2 if folders[:1] in (["login"], ["faces"]) else 1])


def fault_of_include(path: str, header: str) -> str | None:
    source, target = path.split("/")[0], header.split("/")[0]
    if target == "..":
        return "name a header by its path from server/"
    if source in ("base", "store", "crypto") and header.endswith(".pb.h"):
        return f"{source}/ may not know the API's messages"
    if target not in DEPTH or part_of(header) == part_of(path):
        return None
    if target == "transport" and source != "programs":
        return "only programs/ may use transport/"
    if target == "store" and source in ("crypto", "transport"):
        return f"{source}/ may not use store/"
    if DEPTH[target] <= DEPTH[source]:
        return f"{part_of(path)}/ may not use {part_of(header)}/, which is not below it"
    return None


def faults_of(path: str, text: str) -> Iterator[str]:
    if path.split("/")[0] not in DEPTH:
        yield f"server/{path}: its folder has no place among the layers"
        return
    may_hold_sql = path.startswith("store/") or path.endswith("/rows.cc")
    for number, line in enumerate(text.splitlines(), 1):
        included = INCLUDE.match(line)
        if included and (fault := fault_of_include(path, included[1])):
            yield f"server/{path}:{number}: {fault}"
        if not may_hold_sql and (SQL.search(line) or RUNS_SQL.search(line)):
            yield f"server/{path}:{number}: SQL belongs in the feature's rows.cc, or in store/"


def faults_of_core(folder: str, path: str, text: str) -> Iterator[str]:
    for number, line in enumerate(text.splitlines(), 1):
        if PROCESSOR.search(line) and not MAY_TEST_PROCESSOR.search(path):
            yield f"{folder}/{path}:{number}: only a back_end.h may test the processor"


def sources(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".c", ".cc", ".h", ".inc"):
            yield str(path.relative_to(folder)), path.read_text()


def main(root: Path) -> int:
    faults = [f for source in sources(root / "server") for f in faults_of(*source)]
    for folder in ("core/src", "core/research"):
        faults += [f for source in sources(root / folder) for f in faults_of_core(folder, *source)]
    print("".join(f"{fault}\n" for fault in faults), end="", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
