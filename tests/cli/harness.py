"""Runs the layc that $LAYC names, as a user would, in a folder of each test's own."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

LAYC = Path(os.environ["LAYC"]).resolve()

STARS = """\
const scale = 2;
record Vec { x: f32, y: f32 }
record Star { pos: Vec, kind: u8 in 0..=9 = 3, flux: f64[2] }
array Stars: Star[];

kernel grow(stars: mut Stars, by: f32 = 1) -> f32 {
    var total: f32 = 0;
    parallel for star in stars {
        star.pos.x += by * scale;
        total += star.pos.x;
    }
    print("grown", len(stars));
    return total;
}

kernel peek(stars: Stars, at: i64) -> u8 { return stars[at].kind; }
"""
STARS_CSV = "pos.x,pos.y,kind,flux[0],flux[1]\n1,2,3,4,5\n6,7,8,9,10\n"


class LaycTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.write("stars.lay", STARS)
        self.write("stars.csv", STARS_CSV)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def layc(self, line: str, status: int = 0, program: Path = LAYC, **options: Any) -> subprocess.CompletedProcess:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        result = subprocess.run([program, *shlex.split(line)], cwd=self.folder, text=True, **options)
        self.assertEqual(result.returncode, status, f"layc {line}\n{result.stderr}")
        return result

    def fails(self, line: str, status: int, *texts: str, **options: Any) -> str:
        """Also checks that no file was made or changed."""
        before = self.contents()
        stderr = self.layc(line, status, **options).stderr
        for text in ["error", *texts]:
            self.assertIn(text, stderr, line)
        self.assertEqual(self.contents(), before, line)
        return stderr
