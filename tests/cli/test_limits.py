"""Programs too large to keep as files: those within the language's limits compile, and others are refused."""

from harness import LaycTest


def kernel(body: str) -> str:
    return f"kernel main(x: f64) {{ {body} }}\n"


def doubling_calls(levels: int) -> str:
    calls = "".join(f"fn f{n + 1}(x: f64) -> f64 {{ return f{n}(f{n}(x)); }}\n" for n in range(levels))
    return "fn f0(x: f64) -> f64 { return x + 1; }\n" + calls + kernel(f"print(f{levels}(x));")


def nested_records(levels: int, fields: str) -> str:
    lines = ["record R0 { a: f64 }"]
    for n in range(levels):
        members = ", ".join(f"{field}: R{n}" for field in fields)
        lines.append(f"record R{n + 1} {{ {members} }}")
    return "\n".join(lines)


class Limits(LaycTest):
    def prints(self, program: str, expected: str) -> None:
        self.write("large.lay", program)
        self.assertEqual(self.layc("run large.lay x=1 --backend interp").stdout, expected + "\n")

    def refuses(self, program: str, reason: str) -> None:
        self.write("large.lay", program)
        self.assertEqual(self.fails("check large.lay", 1, reason).count("error:"), 1)

    def test_brackets(self) -> None:
        self.prints(kernel("print(" + "(" * 250 + "x" + ")" * 250 + ");"), "1")
        for opening, closing in ["()", "[]", ("-", ""), ("x > 0 ? 1 : ", "")]:
            self.refuses(kernel(f"print({opening * 5000}x{closing * 5000});"), "the limit is 256 levels")

    def test_long_sums(self) -> None:
        self.prints(kernel("print(" + " + ".join(["x"] * 9000) + ");"), "9000")
        self.refuses(kernel("print(" + " + ".join(["x"] * 10002) + ");"), "the limit is 10000 operators")

    def test_branches(self) -> None:
        self.prints(kernel("if x > 0 {" * 190 + "print(x);" + "}" * 190), "1")
        self.prints(kernel(" else ".join(f"if x > {400 - n} {{ print({n}); }}" for n in range(401))), "400")
        self.refuses(kernel("if x > 0 {" * 201 + "print(x);" + "}" * 201), "the limit is 200")

    def test_inlining(self) -> None:
        self.prints(doubling_calls(10), "1025")
        self.refuses(doubling_calls(60), "the limit is 500000 operations")

    def test_records(self) -> None:
        self.refuses(nested_records(60, "ab"), "the limit is 4096 leaves")
        self.refuses(nested_records(300, "a"), "the limit is 256 levels of records")

    def test_functions_too_large_to_optimize(self) -> None:
        """A small function calls a huge one, and the reverse."""
        steps = "".join(f"if i % 1100 == {n} {{ xs[i] += i / (n + {n}); }}\n" for n in range(1100))
        small = "parallel for [i] in xs { xs[i] += 1; }"
        total = "var total = 0; for x in xs { total += x; } return total;"
        expected = sum(1 + i // (1 + i % 1100) for i in range(5000))
        for loop in ["parallel for", "for"]:
            body = f"{small} {loop} [i] in xs {{ {steps} }} {total}"
            self.write("large.lay", f"kernel main(xs: mut i64[], n: i64) -> i64 {{ {body} }}")
            self.assertEqual(self.layc("run large.lay xs=5000 n=1 --vectorize never").stdout, f"{expected}\n")

    def test_imports(self) -> None:
        for n in range(1002):
            self.write(f"part{n}.lay", f'import "part{n + 1}.lay";' if n < 1001 else "const last = 7;")
        self.prints('import "part3.lay";' + kernel("print(last);"), "7")
        self.refuses('import "part0.lay";', "the limit is 1000 files")

    def test_sizes(self) -> None:
        self.refuses(kernel("var block: f64[4097, 4096];"), "the limit is 16777216")
        self.write("large.lay", "kernel main(xs: f64[]) { }")
        self.fails(f"run large.lay xs={2**43 + 1}", 1, "memory")

    def test_constants(self) -> None:
        self.refuses("fn endless() -> i64 { while true { } }\nconst n = endless();", "constants take too long")

    def test_files(self) -> None:
        self.refuses("// a comment\n" * 400_000, "the limit is 4 MiB")
        (self.folder / "wide.lay").write_text(kernel(""), "utf-16")
        self.fails("check wide.lay", 1, "wide.lay:1:1:", "UTF-16")
