"""Runs clang-tidy over the sources of the given build trees, each file once.

Nearly all of its time on a C++ file goes to library headers, so the server's files are read
together, and so are others with the same flags. A file is checked again only when its object
file is newer than its last clean result, so the trees must be built first.
"""

import json
import os
import re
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

    @property
    def stamp(self) -> Path:
        return self.object_file.with_suffix(f".{self.source.parent.name}.{self.source.stem}.tidy")

    @property
    def batch(self) -> object:
        if self.source.suffix != ".cc":
            return self.source
        return "server" if self.source.is_relative_to(ROOT / "server") else tuple(self.flags)

    def is_known_clean(self) -> bool:
        inputs = (self.object_file, ROOT / ".clang-tidy")
        return self.stamp.exists() and all(
            p.exists() and p.stat().st_mtime < self.stamp.stat().st_mtime for p in inputs
        )


def written_in(source: Path) -> list[Path]:
    """The project's own files among those that are compiled as `source`."""
    files = [source]
    if source.match("unity_*.cxx"):
        files = [Path(name) for name in re.findall(r'#include "(.+)"', source.read_text())]
    return [f for f in files if f.suffix in (".c", ".cc") and not f.is_relative_to(ROOT / "build")]


def units_of(tree: Path) -> list[Unit]:
    units = []
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        flags = [word for word in words if word.startswith(("-I", "-D", "-std", "-m", "-ffree"))]
        flags += [
            f"-isystem{after}"
            for word, after in zip(words, words[1:], strict=False)
            if word == "-isystem"
        ]
        flags += CROSS_FLAGS.get(Path(compiler).name, [])
        object_file = Path(entry["directory"], words[words.index("-o") + 1])
        units += [Unit(source, flags, object_file) for source in written_in(Path(entry["file"]))]
    return units


def arguments(group: list[Unit]) -> list[str]:
    """The compiler flags that read all but the last file of the group ahead of it."""
    flags = dict.fromkeys(flag for unit in group for flag in unit.flags)
    return [*flags, *(f"-include{unit.source}" for unit in group[:-1])]


def set_apart(units: list[Unit], output: str) -> list[list[Unit]]:
    """Parts the files in which clang found errors from the others, or else one half."""
    errors = [line for line in output.splitlines() if " error: " in line]
    clashing = [u for u in units if any(line.startswith(f"{u.source}:") for line in errors)]
    others = [u for u in units if u not in clashing]
    if clashing and others:
        return [others, *compatible_groups(clashing)]
    half = len(units) // 2
    return compatible_groups(units[:half]) + compatible_groups(units[half:])


def compatible_groups(units: list[Unit]) -> list[list[Unit]]:
    """Sets apart the files whose private names clash with those of the files before them."""
    if len({unit.object_file for unit in units}) == 1:
        return [units]
    # A last, fatal error spares clang the templates that it instantiates at the end.
    text = f'#include "{units[-1].source}"\n#include <stop here>\n'
    command = ["clang-19", "-fsyntax-only", "-w", "-ferror-limit=0", *arguments(units), "-xc++"]
    output = subprocess.run([*command, "-"], input=text, capture_output=True, text=True).stderr
    return [units] if output.count(" error: ") == 1 else set_apart(units, output)


def is_clean(group: list[Unit]) -> bool:
    command = ["clang-tidy-22", "--quiet", str(group[-1].source), "--", *arguments(group)]
    result = subprocess.run(command, capture_output=True, text=True)
    if len(group) > 1 and "[clang-diagnostic-error]" in result.stdout:
        return all(list(map(is_clean, set_apart(group, result.stdout))))
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    for unit in group:
        unit.stamp.parent.mkdir(parents=True, exist_ok=True)
        unit.stamp.touch()
    return True


def main(trees: list[str]) -> int:
    units: dict[Path, Unit] = {}
    for tree in trees:
        for unit in units_of(Path(tree)):
            units.setdefault(unit.source, unit)
    batches: dict[object, list[Unit]] = {}
    for unit in units.values():
        if not unit.is_known_clean():
            batches.setdefault(unit.batch, []).append(unit)
    with ThreadPoolExecutor(int(os.environ.get("CURVET_JOBS", os.cpu_count() or 1))) as pool:
        groups = [g for found in pool.map(compatible_groups, batches.values()) for g in found]
        groups.sort(key=len, reverse=True)
        return 0 if all(list(pool.map(is_clean, groups))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
