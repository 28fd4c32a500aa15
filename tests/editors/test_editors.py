"""The editors' files know the compiler's words, and Vim highlights and indents with them."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VIM = ROOT / "editors" / "vim"
VSCODE = ROOT / "editors" / "vscode"

# In marked.txt, `@` stands before a keyword, `#` before a number and `$` before any other word of Lay's own.
MARKS = {"Statement": "@", "Number": "#", "Constant": "$", "Type": "$", "Identifier": "$"}
WORD = r"\d[\w.]*e-\d+|\d+\.\d+|\w+"
# Writes each character's standard highlight group, a line of them for each line of text.
DUMP_GROUPS = """
function! Group(line, column)
    let id = synID(a:line, a:column, 1)
    let name = synIDattr(id, 'name')
    return name =~# 'Number\\|String' ? matchstr(name, 'Number\\|String') : synIDattr(synIDtrans(id), 'name')
endfunction
call setline(1, map(range(1, line('$')), {_, l -> join(map(range(1, col([l, '$'])), {_, c -> Group(l, c)}), ',')}))
"""


def words_in(path: str, pattern: str) -> set[str]:
    words = set(re.findall(pattern, (ROOT / path).read_text(), re.MULTILINE))
    assert words, f"{path} has nothing like {pattern}"
    return words


def compiler_words() -> dict[str, set[str]]:
    grammar = (ROOT / "grammar" / "Lay.g4").read_text()
    contextual = set(re.findall(r"'(\w+)'", grammar.split("\nname\n")[1].split(";")[0]))
    return {
        "reserved": words_in("grammar/Lay.g4", r"'([a-z]{2,})'") - contextual,
        "contextual": contextual,
        # Only the prelude can call the two that reinterpret bits.
        "functions": words_in("frontend/operation.cpp", r'^    \{"(\w+)"') - {"to_bits", "from_bits"},
        "options": words_in("frontend/check/layout_options.cpp", r'^    \{"(\w+)", OptionKind'),
        "storage": words_in("frontend/check/storage_options.cpp", r'^    \{"(\w+)", \d'),
    }


def in_vim(text: str, script: str) -> str:
    """The text after Vim has opened it as a .lay file and run the script."""
    with tempfile.TemporaryDirectory() as folder:
        file, commands = Path(folder) / "sample.lay", Path(folder) / "commands.vim"
        file.write_text(text)
        commands.write_text(f"{script}\nwrite\n")
        setup = "let &runtimepath = $LAY_VIM . ',' . $VIMRUNTIME | syntax on | filetype plugin indent on"
        command = ["vim", "-Nnes", "-u", "NONE", "-i", "NONE"]
        command += ["--cmd", setup, "-S", str(commands), "-c", "qa!", str(file)]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, env=os.environ | {"LAY_VIM": str(VIM)})
        return file.read_text()


def marked_by_vim(text: str) -> str:
    lines = []
    for line, groups in zip(text.splitlines(), in_vim(text, DUMP_GROUPS).splitlines(), strict=True):
        marks = [MARKS.get(group, "") for group in groups.split(",")]
        for word in reversed(list(re.finditer(WORD, line))):
            line = line[: word.start()] + marks[word.start()] + line[word.start() :]
        lines.append(line + "\n")
    return "".join(lines)


class Vim(unittest.TestCase):
    maxDiff = None

    def assert_marks(self, marked: str) -> None:
        self.assertEqual(marked_by_vim(re.sub("[@#$]", "", marked)), marked)

    def test_words_are_keywords_only_in_their_places(self):
        marked = Path(__file__).with_name("marked.txt").read_text()
        self.assert_marks(marked)
        for word in compiler_words()["contextual"]:
            self.assertRegex(marked, rf"[@$]{word}\b")
            self.assertRegex(marked, rf"[^@$]\b{word}\b")
        plain = re.sub("[@#$]", "", marked)
        subprocess.run([os.environ["LAYC"], "fmt", "-"], input=plain, text=True, check=True, stdout=subprocess.DEVNULL)

    def test_every_word_of_the_compiler(self):
        words = compiler_words()
        lines = [f"{'$' if word in {'true', 'false'} else '@'}{word};" for word in words["reserved"]]
        lines += [f"${word}({word});" for word in words["functions"]]
        lines += [f"@layout A = ${word} {{ {word}: ${word} }} {word};" for word in words["options"]]
        lines += [f"@layout A = @as ${word};" for word in words["storage"]]
        self.assert_marks("\n".join(sorted(lines)) + "\n")

    def test_indents_as_the_formatter_does(self):
        for name in ["b2hhh/b2hhh.lay", "b2hhh/layouts/split.lay", "stencils/star25.lay"]:
            text = (ROOT / "examples" / name).read_text()
            self.assertEqual(in_vim(re.sub("(?m)^ +", "", text), "silent normal! gg=G"), text, name)


class VsCode(unittest.TestCase):
    def setUp(self) -> None:
        self.contributions = json.loads((VSCODE / "package.json").read_text())["contributes"]
        self.grammar = json.loads((VSCODE / self.contributions["grammars"][0]["path"]).read_text())

    def test_the_files_refer_to_each_other(self):
        configuration = json.loads((VSCODE / self.contributions["languages"][0]["configuration"]).read_text())
        self.assertEqual(configuration["comments"]["lineComment"], "//")
        self.assertEqual(self.grammar["scopeName"], self.contributions["grammars"][0]["scopeName"])
        included = set(re.findall(r'"#(\w+)"', json.dumps(self.grammar)))
        self.assertEqual(included, set(self.grammar["repository"]))

    def words_of(self, rule: str, scope: str = "") -> set[str]:
        """The words in a rule's regular expressions, less those that they only look behind for."""
        patterns = [one for one in self.grammar["repository"][rule]["patterns"] if scope in json.dumps(one)]
        text = " ".join(one.get("match", "") + one.get("begin", "") for one in patterns)
        return set(re.findall(r"[a-z][a-z_0-9]+", re.sub(r"\(\?<!.*?\)|\[.*?\]|\\[a-z]", " ", text)))

    def test_every_word_of_the_compiler(self):
        words = compiler_words()
        self.assertEqual(self.words_of("reserved") | {"layout"}, words["reserved"])
        self.assertEqual(self.words_of("values", "support.function"), words["functions"])
        self.assertEqual(self.words_of("options", "support.constant"), words["options"])
        self.assertEqual(self.words_of("options", "support.type") - {"as"}, words["storage"])
        self.assertLessEqual(words["contextual"], self.words_of("contextual"))


if __name__ == "__main__":
    unittest.main()
