"""Migrates C programs in a folder of each test's own, and runs them under ASan."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

LAYC = Path(os.environ["LAYC"]).resolve()
HERE = Path(__file__).resolve().parent
STRICT = "-Wall -Wextra -Wshadow -pedantic -Werror -fsanitize=address"
# Open MPI itself leaks.
MPIRUN = ("env ASAN_OPTIONS=detect_leaks=0 "
          "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
          "--mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 --mca oob_tcp_if_include lo")


class MigrationTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def copy(self, source: Path) -> None:
        if source.is_dir():
            shutil.copytree(source, self.folder, dirs_exist_ok=True)
        else:
            shutil.copy(source, self.folder)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def contents(self) -> dict[str, bytes]:
        return {str(path.relative_to(self.folder)): path.read_bytes()
                for path in sorted(self.folder.rglob("*")) if path.is_file()}

    def sources(self) -> str:
        return shlex.join(name for name in self.contents() if name.endswith(".c"))

    def text(self) -> str:
        return "".join(text.decode() for name, text in self.contents().items() if name.endswith((".c", ".h")))

    def execute(self, line: str, status: int = 0, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        options = {"ASAN_OPTIONS": "allocator_may_return_null=1", "OMP_NUM_THREADS": "3"}
        done = subprocess.run(shlex.split(line), cwd=self.folder, input=given, capture_output=True,
                              env=options | os.environ)
        self.assertEqual(done.returncode, status, f"{line}\n{done.stdout.decode()}{done.stderr.decode()}")
        return done

    def migrate(self, line: str) -> bytes:
        return self.execute(f"{shlex.quote(str(LAYC))} migrate {line}").stdout

    def fails(self, line: str, status: int, *texts: str) -> str:
        """Also checks that nothing was printed or written."""
        before = self.contents()
        done = self.execute(f"{shlex.quote(str(LAYC))} migrate {line}", status)
        for text in ["error", *texts]:
            self.assertIn(text, done.stderr.decode())
        self.assertEqual(done.stdout, b"")
        self.assertEqual(self.contents(), before)
        return done.stderr.decode()

    def behaviour(self, flags: str = "", compiler: str = "gcc", launcher: str = "") -> list[bytes]:
        """What the program prints, and the `.out` files that it writes."""
        self.execute(f"{compiler} {STRICT} {flags} {self.sources()} -lm -o program")
        results = [self.execute(f"{launcher} ./program").stdout]
        for path in sorted(self.folder.glob("*.out")):
            results.append(path.read_bytes())
            path.unlink()
        (self.folder / "program").unlink()
        self.assertTrue(all(results))
        return results
