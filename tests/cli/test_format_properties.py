"""Whatever the white space, `layc fmt` keeps the tokens and comments, and a second run changes nothing."""

import random
import re
from pathlib import Path

from harness import LaycTest

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["benchmarks", "examples", "frontend", "tests"]
PIECE = re.compile(
    r"""//[^\r\n]* | /\*.*?\*/ | "(?:[^"\\]|\\.)*" | \d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d)?\w* | \w+
      | \.\.=? | -> | && | \|\| | (?:<<|>>|[-+*/%&|^<>=!])=? | \S""",
    re.VERBOSE | re.DOTALL,
)
BLANKS = ["", "", "", " ", " ", " ", "   ", "\t", "\n", "\n      ", "\n\n\n"]
COMMENTS = ["// {}\n", "\n// {}\n", "/// {}\n", "\n/// {}\n", "/* {} */", "/* {} */\n", "\n/* {} */", "/* {}\n * é */"]


def pieces(text: str) -> list[str]:
    return PIECE.findall(text.removeprefix("\ufeff"))


def meaning(text: str) -> list[tuple[str, bool]]:
    """Tokens and comments, and whether a `//` comment follows code: a `///` that does documents nothing."""
    result = []
    text = text.removeprefix("\ufeff")
    code_end = None
    for piece in PIECE.finditer(text):
        if piece[0].startswith(("//", "/*")):
            follows_code = code_end is not None and "\n" not in text[code_end : piece.start()]
            result.append((" ".join(piece[0].split()), follows_code and piece[0].startswith("//")))
        else:
            result.append((piece[0], False))
            code_end = piece.end()
    return result


def scrambled(text: str, dice: random.Random) -> str:
    """With other white space, more comments, and longer names, so that lines must be broken."""
    blanks = BLANKS[: dice.choice([3, 8, 9, len(BLANKS)])]
    comment_rate = dice.choice([0, 0.01, 0.2])
    stretch = dice.choice([1, 8, 25])
    parts = [""]
    for piece in pieces(text):
        word = piece * stretch if len(piece) == 1 and piece.isalpha() else piece
        blank = dice.choice(blanks)
        while dice.random() < comment_rate:
            blank += " " + dice.choice(COMMENTS).format(len(parts)) + dice.choice(blanks)
        if parts[-1].startswith("//"):
            blank = "\n" + blank
        if not blank and (parts[-1].isdigit() or pieces(parts[-1] + word) != [parts[-1], word] or parts[-1] == "/"):
            blank = " "
        parts += [blank, word]
    return "".join(parts)


def programs() -> dict[str, str]:
    """Those among the error tests may not be text at all."""
    paths = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.lay"))
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths if path.parent.name != "errors"}


class Properties(LaycTest):
    def check(self, texts: dict[str, str]) -> None:
        for name, text in texts.items():
            self.write(f"all/{name}", text)
        self.layc("fmt all")
        for name, text in texts.items():
            formatted = self.read(f"all/{name}")
            self.assertTrue(meaning(formatted) == meaning(text), name)
            self.assertNotRegex(formatted, r"[ \t]\n|\n\n\n|\A\n|[^\n]\Z", name)
        self.assertEqual(self.layc("fmt --check all").stdout, "")

    def test_the_examples_are_formatted(self):
        self.assertEqual(self.layc(f"fmt --check '{ROOT / 'examples'}'").stdout, "")

    def test_every_program_in_the_repository(self):
        texts = programs()
        self.assertGreater(len(texts), 100)
        self.check(texts)

    def test_scrambled_programs(self):
        dice = random.Random(1)
        self.check({name: scrambled(text, dice) for name, text in programs().items()})

    def test_programs_on_one_line_come_out_within_the_page(self):
        texts = {
            name: " ".join(piece for piece in pieces(text) if not piece.startswith("//"))
            for name, text in programs().items()
            if name.startswith(("examples", "frontend"))
        }
        self.check(texts)
        for name in texts:
            self.assertLessEqual(max(map(len, self.read(f"all/{name}").splitlines())), 120, name)
