"""`layc repl` and `layc run --watch` on a pseudo-terminal, while files change around them."""

import fcntl
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import termios

from harness import LAYC, STARS, LaycTest

PATIENCE = 60
"""In seconds. It only ends a test that has failed."""
PROMPT = "lay> "
CTRL_A, CTRL_C, CTRL_D, UP, LEFT = "\x01", "\x03", "\x04", "\x1b[A", "\x1b[D"


class TerminalTest(LaycTest):
    def start(self, line: str) -> None:
        self.terminal, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
        self.process = subprocess.Popen(
            [LAYC, *shlex.split(line)], cwd=self.folder, stdin=theirs, stdout=theirs, stderr=theirs,
            env=os.environ | {"TERM": "xterm", "HOME": str(self.folder), "LAYC_HISTORY": "history"},
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(theirs)
        self.unread = b""
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def send(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def until(self, text: str) -> str:
        """What appears before this text."""
        while text.encode() not in self.unread:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], f"no {text!r} in {self.unread!r}")
            self.unread += os.read(self.terminal, 1 << 16).replace(b"\r", b"")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def enter(self, keys: str) -> str:
        """What is printed between the end of the line and the next prompt."""
        self.send(keys + "\n")
        self.until("\n")
        return self.until(PROMPT)


class Repl(TerminalTest):
    def start(self, line: str) -> None:
        super().start(line)
        self.until(PROMPT)

    def test_editing_history_and_completion(self):
        self.start("repl stars.lay")
        self.assertEqual(self.enter(f"ar velocity = Vec(1, 3){LEFT}2{CTRL_A}v"), "")
        self.assertEqual(self.enter("velo\t.y"), "32\n")
        self.assertEqual(self.enter(f"{UP} + 1"), "33\n")
        self.assertEqual(self.enter(":rea\t stars stars.c\t"), "")
        self.assertEqual(self.enter('print("é", stars[1].ki\t)'), "é 8\n")
        self.send(":re\t")
        self.until(":read, :reload")
        self.until(PROMPT)
        self.send(CTRL_C)
        self.until(PROMPT)
        self.send("for i in 0..2 {\n")
        self.until("...> ")
        self.assertEqual(self.enter("print(i); }"), "0\n1\n")
        self.assertIn("error", self.enter("nonsense"))
        self.assertEqual(self.enter("6 * 7"), "42\n")
        self.send(CTRL_D)
        self.assertEqual(self.process.wait(PATIENCE), 0)

        self.start("repl")
        self.assertEqual(self.enter(UP), "42\n")

    def test_ctrl_c_stops_any_loop_and_keeps_the_workspace(self):
        endless = [
            "while true { }",
            "for i in 0..1 << 62 { total += sqrt(f64(i)); }",
            "parallel for i in 0..1 << 62 { total += sqrt(f64(i)); }",
            "parallel for star in stars { var x = star.pos.x; while x != 5 { x = -x; } star.pos.y = x; }",
        ]
        for backend, loops in [("jit", endless), ("interp", endless[:2])]:
            self.start(f"repl stars.lay --threads 2 --backend {backend}")
            self.enter("var stars = Stars(100000); stars[9].kind = 7; var total = 1.0;")
            for loop in loops:
                self.send(f'{{ print("go", "ing"); {loop} }}\n')
                self.until("go ing")
                self.send(CTRL_C)
                self.assertRegex(self.until(PROMPT), r"<repl>:\d+:\d+: error: interrupted")
            self.assertEqual(self.enter("print(total, stars[9].kind)"), "1 7\n")

    def test_ctrl_c_forgets_an_unfinished_input(self):
        self.start("repl")
        self.send("var n = 1; while true {\n")
        self.until("...> ")
        self.send(f"n += 1{CTRL_C}")
        self.until(PROMPT)
        self.assertEqual(self.enter(":vars"), "")

    def test_reload(self):
        self.write("stars.lay", STARS + "oops")
        self.start("repl stars.lay")
        self.write("stars.lay", STARS + "const extra = 1;")
        self.assertEqual(self.enter(":reload"), "")
        self.assertEqual(self.enter("var stars = Stars(1); stars[0].kind = 5; extra"), "1\n")
        self.write("stars.lay", STARS + "oops")
        self.assertIn("stars.lay:17:1: error", self.enter(":reload"))
        self.assertEqual(self.enter("extra"), "1\n")
        self.write("stars.lay", STARS.replace("scale = 2", "scale = 4") + "layout Stars = aosoa(3);")
        self.assertIn("converted 'stars' to aosoa(3)", self.enter(":reload"))
        self.assertEqual(self.enter("print(scale, stars[0].kind)"), "4 5\n")
        self.assertIn("unknown name 'extra'", self.enter("extra"))


class Watch(TerminalTest):
    def save(self, name: str, text: str) -> str:
        """As editors do. Gives what the next run prints."""
        self.write("saving", text).rename(self.folder / name)
        return self.next_run()

    def next_run(self) -> str:
        printed = self.until("layc: watching")
        self.until("\n")
        return printed

    def test_each_change_runs_on_the_same_data(self):
        program = 'import "scale.lay";\n' + re.sub("const.*", "", STARS)
        self.write("stars.lay", program)
        self.start("run stars.lay grow stars=stars.csv --watch")
        self.assertIn("cannot read 'scale.lay'", self.next_run())
        self.assertEqual(self.save("scale.lay", "const scale = 2;"), "grown 2\n11\n")

        self.write("stars.csv", "pos.x,pos.y,flux[0],flux[1]\n100,0,0,0\n")
        self.assertEqual(self.save("scale.lay", "const scale = 3; layout Stars = aos;"), "grown 2\n13\n")
        self.assertIn("stars.lay:1:1: error", self.save("stars.lay", "oops"))
        endless = program.replace("return total;", "while true { }")
        self.write("saving", endless).rename(self.folder / "stars.lay")
        self.until("grown 2\n")
        self.assertIn("interrupted", self.save("stars.lay", program))
        self.assertEqual(self.next_run(), "grown 2\n13\n")
        self.assertEqual(self.save("stars.lay", program.replace("f64[2]", "f32[2]")), "grown 1\n103\n")
        self.send(CTRL_C)
        self.assertNotEqual(self.process.wait(PATIENCE), 0)
