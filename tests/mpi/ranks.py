"""Runs programs on several ranks of this machine, over shared memory."""

import os
import subprocess
from pathlib import Path

from workshop import LAYC, Workshop

FLAGS = (
    "--quiet --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
    "--mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 --mca oob_tcp_if_include lo"
)
MPIRUN = [os.environ["MPIEXEC"], *FLAGS.split()]


class RankTest(Workshop):
    def start(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False, stdin=subprocess.DEVNULL
        )

    def alone(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return self.start(LAYC, "run", *words, "--threads", "1")

    def spread(self, ranks: int, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return self.start(*MPIRUN, "-n", str(ranks), LAYC, "run", "--mpi", *words)

    def output(self, result: subprocess.CompletedProcess[str]) -> str:
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout
