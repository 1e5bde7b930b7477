"""Runs clang-tidy over the sources of the given build trees, each file once.

A file is checked again only when its object file is newer than its last clean result, so the
trees must be built first.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What clang must be told in order to read a file that another compiler builds.
CROSS_FLAGS = {
    "arm-none-eabi-gcc": ["--target=armv6m-none-eabi", "-isystem/usr/include/newlib"],
    "emcc": ["--target=wasm32"],
}


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    object_file: Path


def units_of(tree: Path) -> list[Unit]:
    units = []
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.suffix not in (".c", ".cc") or source.is_relative_to(ROOT / "build"):
            continue
        compiler, *words = shlex.split(entry["command"])
        flags = [word for word in words if word.startswith(("-I", "-D", "-std", "-m", "-ffree"))]
        flags += [
            f"-isystem{after}"
            for word, after in zip(words, words[1:], strict=False)
            if word == "-isystem"
        ]
        flags += CROSS_FLAGS.get(Path(compiler).name, [])
        units.append(Unit(source, flags, Path(entry["directory"], words[words.index("-o") + 1])))
    return units


def is_clean(unit: Unit) -> bool:
    stamp = unit.object_file.with_suffix(".tidy")
    inputs = (unit.object_file, ROOT / ".clang-tidy")
    if stamp.exists() and all(
        p.exists() and p.stat().st_mtime < stamp.stat().st_mtime for p in inputs
    ):
        return True
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", str(unit.source), "--", *unit.flags],
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.touch()
    return True


def main(trees: list[str]) -> int:
    units: dict[Path, Unit] = {}
    for tree in trees:
        for unit in units_of(Path(tree)):
            units.setdefault(unit.source, unit)
    with ThreadPoolExecutor(int(os.environ.get("CURVET_JOBS", os.cpu_count() or 1))) as pool:
        return 0 if all(list(pool.map(is_clean, units.values()))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
