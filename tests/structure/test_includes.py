"""Each folder includes only what the table in docs/architecture.md allows it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

MAY_INCLUDE: dict[str, set[str]] = {
    "runtime": set(),
    "support": set(),
    "grammar": {"support"},
    "ir": {"support"},
    "frontend": {"support", "grammar", "ir"},
    "analysis": {"support", "ir"},
    "passes": {"support", "ir", "analysis"},
    "backends": {"support", "ir", "runtime"},
    "formats": {"support"},
    "reports": {"support", "ir", "analysis"},
}
MAY_INCLUDE["driver"] = set(MAY_INCLUDE)
MAY_INCLUDE["migrate"] = {"support", "formats"}
NOT_COMPONENTS = {"benchmarks", "cmake", "examples", "tests"}

# Libraries that are slow to compile, and the only places that may pay for them.
CONFINED = {
    "llvm": ("backends/jit/", "migrate/clang/"),
    "clang": ("migrate/clang/",),
    "antlr4": ("frontend/", "grammar/"),
    "CLI": ("driver/commands/command_line.cpp",),
    "spdlog": ("driver/commands/log.cpp",),
}

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def fault(source: str, included: str) -> str | None:
    """Why the file at `source`, relative to the root, may not have this include."""
    folder = source.split("/")[0]
    first = included.split("/")[0]
    owner = "runtime" if first == "lay" else first
    if ".." in included.split("/"):
        return "includes name a file from the root"
    if owner in NOT_COMPONENTS or (owner in MAY_INCLUDE and owner not in {folder, *MAY_INCLUDE[folder]}):
        return f"{folder} may not include {owner}"
    if folder == "runtime" and "/" in included and first not in {"lay", "sys"}:
        return "the runtime needs only the standard library"
    for library, places in CONFINED.items():
        if first.startswith(library) and not source.startswith(places):
            return f"{library} belongs in {' and '.join(places)}"
    return None


def sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in {".cpp", ".hpp", ".h"})


class Includes(unittest.TestCase):
    def test_the_sources_follow_the_table(self):
        faults = []
        paths = [path for folder in MAY_INCLUDE for path in sources(ROOT / folder)]
        for path in paths:
            source = path.relative_to(ROOT).as_posix()
            for included in INCLUDE.findall(path.read_text()):
                if why := fault(source, included):
                    faults.append(f"{source} includes {included}, but {why}")
        self.assertTrue(paths)
        self.assertEqual(faults, [])

    def test_the_table_has_every_component(self):
        folders = {path.parent.name for path in ROOT.glob("*/CMakeLists.txt")}
        self.assertLessEqual(folders - NOT_COMPONENTS, set(MAY_INCLUDE))

    def test_wrong_includes_are_noticed(self):
        for source, included in [
            ("backends/jit/jit.cpp", "passes/pipeline.hpp"),
            ("ir/type.cpp", "../frontend/frontend.hpp"),
            ("passes/pipeline.cpp", "lay/array.hpp"),
            ("runtime/include/lay/array.hpp", "support/source.hpp"),
            ("runtime/include/lay/array.hpp", "fmt/core.h"),
            ("driver/library/program.cpp", "CLI/App.hpp"),
        ]:
            self.assertIsNotNone(fault(source, included), included)


if __name__ == "__main__":
    unittest.main()
