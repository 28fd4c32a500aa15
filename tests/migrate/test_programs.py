"""Each file or folder in programs/ and refused/ is a test. Its comments say what to do and what to expect:

migrate: OPTIONS   what to migrate; several such lines run in turn
flags: FLAGS       for the compiler and the migration
becomes: TEXT      is in the migrated program; with `stays`, it was there before too
refused: TEXT      is in an error on that line, and no other line has an error

A program is migrated without EXTRA defined, and must behave as before both with and without it.
"""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from workbench import HERE, MPIRUN, MigrationTest

NOTE = re.compile(r"/\* (migrate|flags|becomes|stays|refused): (.*?) \*/")


def notes(text: str, kind: str) -> list[str]:
    return [value for each, value in NOTE.findall(text) if each == kind]


class Programs(MigrationTest):
    def keeps_its_meaning(self, source: Path) -> None:
        self.copy(source)
        original = self.text()
        flags = " ".join(notes(original, "flags"))
        launch = {}
        if "<mpi.h>" in original:
            if not shutil.which("mpicc"):
                self.skipTest("needs MPI")
            flags += " " + self.execute("mpicc --showme:compile").stdout.decode()
            launch = {"compiler": "mpicc", "launcher": f"{MPIRUN} -n 2"}
        before = [self.behaviour(f"{flags} {extra}", **launch) for extra in ["", "-DEXTRA"]]
        lines = [f"{options} {self.sources()} -- {flags}" for options in notes(original, "migrate")]
        for line in lines:
            self.execute("patch -p1 --binary --no-backup-if-mismatch", given=self.migrate(line))
        self.assertEqual([self.behaviour(f"{flags} {extra}", **launch) for extra in ["", "-DEXTRA"]], before)
        self.assertEqual(self.migrate(lines[-1]), b"")
        code = NOTE.sub("", self.text())
        self.assertTrue(notes(original, "becomes"))
        for expected in notes(original, "becomes") + notes(original, "stays"):
            self.assertIn(expected, code)

    def is_refused(self, source: Path) -> None:
        self.copy(source)
        text = source.read_text()
        errors = self.fails(f"{notes(text, 'migrate')[0]} --in-place {source.name}", 1, "nothing was written")
        found: dict[int, str] = {}
        for line, reason in re.findall(rf"^{source.name}:(\d+):\d+: error: (.*)$", errors, re.MULTILINE):
            found[int(line)] = found.get(int(line), "") + reason
        expected = {number: reason for number, line in enumerate(text.splitlines(), 1)
                    for reason in notes(line, "refused")}
        self.assertEqual(sorted(found), sorted(expected), errors)
        for number, reason in expected.items():
            self.assertIn(reason, found[number])


def add_tests(folder: str, check: Callable[[Programs, Path], None]) -> None:
    for source in sorted((HERE / folder).iterdir()):
        setattr(Programs, f"test_{folder}_{source.stem}", lambda self, source=source: check(self, source))


add_tests("programs", Programs.keeps_its_meaning)
add_tests("refused", Programs.is_refused)
