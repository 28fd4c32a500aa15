"""How `layc fmt` treats files, folders and stdin."""

import os
import resource

from harness import LaycTest

MESSY = "const a=1 ;"
TIDY = "const a = 1;\n"


class Files(LaycTest):
    def formatted(self, data: bytes) -> bytes:
        path = self.folder / "bytes.lay"
        path.write_bytes(data)
        self.layc("fmt bytes.lay")
        self.layc("fmt --check bytes.lay")
        return path.read_bytes()

    def test_files_and_folders(self):
        changed = ["one.txt", "src/a.lay", "src/deep/b c.lay"]
        left = ["other.lay", "src/notes.txt", "src/.cache/c.lay"]
        for name in changed + left:
            self.write(name, MESSY)
        self.write("src/tidy.lay", TIDY)
        (self.folder / "src" / "up").symlink_to("..")
        before = self.contents()
        result = self.layc("fmt one.txt src --check", 1)
        self.assertEqual(result.stdout.splitlines(), changed)
        self.assertIn("3 files are not formatted", result.stderr)
        self.assertEqual(self.contents(), before)

        result = self.layc("fmt one.txt src src/a.lay")
        self.assertEqual(result.stdout + result.stderr, "")
        self.assertEqual(self.contents(), before | {self.folder / name: TIDY.encode() for name in changed})

    def test_links_and_permissions_stay(self):
        target = self.write("real/a.lay", MESSY)
        target.chmod(0o640)
        link = self.folder / "link.lay"
        link.symlink_to("real/a.lay")
        self.layc("fmt link.lay")
        self.assertTrue(link.is_symlink())
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (TIDY, 0o640))

    def test_a_formatted_file_is_not_touched(self):
        path = self.write("a.lay", TIDY)
        os.utime(path, (1000, 1000))
        self.layc("fmt a.lay")
        self.assertEqual(path.stat().st_mtime, 1000)

    def test_a_failed_write_loses_nothing(self):
        self.write("a.lay", MESSY * 100)
        before = self.contents()
        result = self.layc("fmt a.lay", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertIn("cannot write", result.stderr)
        self.assertEqual(self.contents(), before)

    def test_stdin(self):
        self.assertEqual(self.layc("fmt -", input=MESSY).stdout, TIDY)
        self.assertEqual(self.layc("fmt --check -", input=TIDY).stdout, "")
        self.assertEqual(self.layc("fmt --check -", 1, input=MESSY).stdout, "<stdin>\n")
        result = self.layc("fmt -", 1, input="const a = ;")
        self.assertEqual(result.stdout, "")
        self.assertIn("<stdin>:1:11: error", result.stderr)
        self.fails("fmt /dev/stdin", 1, "'layc fmt -'", input=MESSY)

    def test_a_syntax_error_is_reported_as_check_does(self):
        for text in ["const a=1", "fn f(){ let x=(1; }", "const a=1<2<3;", 'import "\\q";', "/* open", "const é=1;"]:
            self.write("bad.lay", text)
            message = self.fails("fmt bad.lay", 1, "bad.lay:1:")
            self.assertIn(message, self.layc("check bad.lay", 1).stderr)
        (self.folder / "bad.lay").write_bytes(b"// caf\xe9\n")
        self.fails("fmt bad.lay", 1, "not UTF-8", errors="replace")

    def test_other_errors_do_not_matter(self):
        self.assertEqual(self.formatted(b'import"no.lay";\nconst a:T=b;'), b'import "no.lay";\nconst a: T = b;\n')

    def test_a_bad_file_does_not_stop_the_rest(self):
        self.write("bad.lay", "const")
        self.write("good.lay", MESSY)
        stderr = self.layc("fmt bad.lay missing.lay good.lay", 1).stderr
        self.assertIn("bad.lay:1:", stderr)
        self.assertIn("cannot read 'missing.lay'", stderr)
        self.assertEqual((self.read("bad.lay"), self.read("good.lay")), ("const", TIDY))

    def test_wrong_usage(self):
        self.fails("fmt", 2, "FILE")
        self.fails("fmt --chek stars.lay", 2, "did you mean '--check'")

    def test_encodings(self):
        for before, after in [
            ("", ""),
            (" \n\t\n", ""),
            ("\ufeff", "\ufeff"),
            ("// alone  ", "// alone\n"),
            ("\ufeffconst a=1; // é \r\n/* b\r\n c */\n", "\ufeffconst a = 1;  // é\r\n/* b\r\n c */\r\n"),
            ("// a\rconst\ta\f=1;\r\n", "// a\nconst a = 1;\n"),
            ('const a="η\t  // 😀" ;//\t😀', 'const a = "η\t  // 😀";  //\t😀\n'),
        ]:
            self.assertEqual(self.formatted(before.encode()).decode(), after)

    def test_long_and_deep(self):
        for text in [
            "const a=" + "+".join(["term"] * 9000) + ";",
            "const a=[" + "1.5," * 20_000 + "];",
            "const a=" + "f(1+" * 250 + "1" + ")" * 250 + ";",
            "const a=" + "b?1:" * 250 + "0;",
            "fn f(){if a{}" + "else if a{b();}" * 2000 + "}",
        ]:
            result = self.formatted(text.encode()).decode()
            self.assertTrue("".join(result.split()) == "".join(text.split()))
            self.assertLessEqual(max(map(len, result.splitlines())), 120)
        self.assertIn(b"\n" + b" " * 1000 + b"a();\n", self.formatted(b"fn f()" + b"{" * 250 + b"a();" + b"}" * 250))

    def test_limits(self):
        for text, message in [
            ("const a=" + "(" * 300 + "1" + ")" * 300 + ";", "nested too deeply"),
            ("const a=1" + "+1" * 10_001 + ";", "too long"),
            (" " * (5 << 20), "too large"),
            ("fn f()" + "{" * 250 + "a;" * 5000 + "}" * 250, "too large once formatted"),
        ]:
            self.write("big.lay", text)
            self.fails("fmt big.lay", 1, message)
