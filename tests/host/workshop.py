"""A scratch folder in which to generate headers and build programs, with the tools that CTest names."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LAYC, GCC, CLANG, CMAKE, BUILD = (os.environ[name] for name in ("LAYC", "GCC", "CLANG", "CMAKE", "BUILD"))
FORMATS = os.environ["FORMATS"].split(":")
COMMON_FLAGS = ["-std=c++20", "-I.", f"-I{HERE}", f"-I{ROOT}/runtime/include"]


class Workshop(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def execute(self, *command: str | Path, fails: bool = False, **variables: str) -> str:
        """Gives all that the command printed."""
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(result.returncode != 0, fails, result.stdout[:8000])
        return result.stdout

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
