"""The tutorial's commands print what it shows."""

import re
from pathlib import Path

from harness import LaycTest

TUTORIAL = (Path(__file__).resolve().parents[2] / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


class Tutorial(LaycTest):
    def test_each_command(self):
        start, additions, race = blocks("lay")
        self.write("stars.lay", f"{start}\n{additions}")
        self.write("race.lay", race)
        self.write("stars.csv", blocks("csv")[0])
        steps = "".join(blocks("console")).split("$ layc ")[1:]
        self.assertGreater(len(steps), 5)
        for step in steps:
            command, shown = step.split("\n", 1)
            result = self.layc(command, 1 if "error:" in shown else 0)
            shown, is_cut, _ = shown.partition("...\n")
            printed = result.stdout + result.stderr
            self.assertEqual(printed[: len(shown)] if is_cut else printed, shown, command)
