"""The manual page and shell completion, as groff and bash take them."""

import re
import subprocess

from harness import LaycTest


class Reference(LaycTest):
    def options(self) -> dict[str, set[str]]:
        listing = self.layc("--help").stdout.split("Subcommands:")[1].split("\n\n")[0]
        commands = re.findall(r"^  ([a-z]+) ", listing, re.M)
        self.assertIn("run", commands)
        return {name: set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", self.layc(f"{name} --help").stdout, re.M))
                for name in commands}

    def complete(self, *words: str) -> list[str]:
        script = 'source layc.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _layc; echo "${COMPREPLY[@]}"'
        done = subprocess.run(["bash", "-c", script, "bash", "layc", *words], cwd=self.folder, capture_output=True,
                              text=True, check=True)
        self.assertEqual(done.stderr, "")
        return done.stdout.split()

    def test_the_manual_page_has_every_option(self) -> None:
        done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=self.layc("--manual").stdout,
                              capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        self.assertIn(self.layc("--version").stdout.strip(), done.stdout)
        sections = dict(re.findall(r"^   layc (\w+)\n(.*?)(?=^ {0,3}\S)", done.stdout, re.DOTALL | re.M))
        for command, options in self.options().items():
            self.assertLessEqual(options, set(re.findall(r"--[a-z-]+", sections[command])), command)

    def test_completion(self) -> None:
        self.write("layc.bash", self.layc("--completion").stdout)
        for command, options in self.options().items():
            self.assertEqual(set(self.complete(command, "--")), options, command)
        for words, expected in [
            (["ru"], ["run"]),
            (["st"], ["stars.lay"]),
            (["--ma"], ["--manual"]),
            (["stars.lay", "--stand"], ["--standalone"]),
            (["run", "stars.lay", "--backend", "i"], ["interp"]),
            (["run", "--target", "=", "ne"], ["neon"]),
            (["stars.lay", "--optimize", "="], ["speed", "size"]),
            (["stars.lay", "--target", "avx2,sc"], ["avx2,scalar"]),
            # Bash then offers files.
            (["stars.lay", "-o", "st"], []),
            (["run", "stars.lay", "stars", "=", "st"], []),
        ]:
            self.assertEqual(self.complete(*words), expected, words)
