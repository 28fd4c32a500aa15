"""What the machine may do to a run: refuse it memory, or kill it."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from harness import LAYC, LaycTest

HUNGRY = """\
record Node { links: list<i64> }
array Nodes: Node[];
array Rows: f64[4096][];
array Grid: f64[,];
kernel made(n: i64) { var grid = Grid(n, n); print(grid[n - 1, 0]); }
kernel resized(rows: mut Rows, n: i64) { rows.resize(n); }
kernel pushed(rows: mut Rows, n: i64) { var row: f64[4096]; parallel for i in 0..n { rows.push(row); } }
kernel listed(nodes: mut Nodes, n: i64) { nodes.resize(2); parallel for node in nodes { node.links.resize(n * 2000); } }
"""


def limit_memory() -> None:
    """The stacks and libraries of layc take about half of this, as addresses that it never touches."""
    resource.setrlimit(resource.RLIMIT_AS, (1500 << 20, 1500 << 20))


class Memory(LaycTest):
    def test_too_little_is_a_run_error(self) -> None:
        self.write("hungry.lay", HUNGRY)
        for line, kernel in enumerate(["made", "resized", "pushed", "listed"], start=5):
            command = f"run hungry.lay {kernel} n=1000000 --threads 2"
            self.fails(command, 1, f"hungry.lay:{line}:", "memory", preexec_fn=limit_memory)

    def test_too_little_for_an_argument(self) -> None:
        self.fails("run stars.lay grow stars=900000000 --out stars=stars.csv", 1, "memory", preexec_fn=limit_memory)


class Kills(LaycTest):
    def test_a_killed_run_leaves_the_folder_as_it_was(self) -> None:
        before = self.contents()
        command = [str(LAYC), *"run stars.lay grow stars=20000000 --out stars=stars.csv".split()]
        for number in [signal.SIGKILL, signal.SIGTERM]:
            with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as process:
                while not self.is_writing(process.pid):
                    self.assertIsNone(process.poll())
                    time.sleep(0.005)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(self.contents(), before)

    def is_writing(self, pid: int) -> bool:
        try:
            return any(os.readlink(link).startswith(str(self.folder)) and link.stat().st_size > 100_000
                       for link in Path(f"/proc/{pid}/fd").iterdir())
        except FileNotFoundError:
            return False
