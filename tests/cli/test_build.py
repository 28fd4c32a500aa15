"""`layc build` and `layc explain`."""

import re

from harness import LaycTest


class Build(LaycTest):
    def test_the_command_may_be_left_out(self):
        self.layc("stars.lay -o bare.hpp")
        self.layc("build stars.lay --output named.hpp")
        self.assertIn("namespace stars", self.read("bare.hpp"))
        self.assertEqual(self.read("bare.hpp"), self.read("named.hpp"))
        self.assertEqual(self.read("bare.hpp"), self.layc("stars.lay").stdout)

    def test_namespace(self):
        self.assertIn("namespace sky::survey", self.layc("stars.lay --namespace sky::survey").stdout)

    def test_the_depfile_names_every_source(self):
        self.write("my lib/a$b#c.lay", 'import "../stars.lay";')
        self.write("top.lay", 'import "my lib/a$b#c.lay";')
        self.write("layouts.lay", "layout Stars = soa;")
        self.layc("top.lay -o 'top file.hpp' --depfile top.d --layouts layouts.lay")
        target, *sources = self.read("top.d").rstrip().split(" \\\n  ")
        self.assertEqual(target, r"top\ file.hpp:")
        names = sorted(source.rsplit("/", 1)[1] for source in sources)
        self.assertEqual(names, [r"a$$b\#c.lay", "layouts.lay", "stars.lay", "top.lay"])
        self.assertIn(rf"{self.folder}/my\ lib/a$$b\#c.lay", sources)

    def test_emit(self):
        line = "stars.lay --layout 'Stars = soa'"
        self.assertIn("grow", self.layc(f"{line} --emit ir").stdout)
        self.assertIn("<8 x float>", self.layc(f"{line} --emit llvm --target avx2").stdout)
        self.assertIn("zmm", self.layc(f"{line} --emit asm --target avx512").stdout)
        self.assertNotIn("ymm", self.layc(f"{line} --emit asm --target scalar").stdout)
        self.assertNotIn("f32x8", self.layc(f"{line} --emit ir --target avx2 --vectorize never").stdout)
        self.assertIn("f32x8", self.layc(f"{line} --emit ir --target avx2 --vectorize always").stdout)

    def test_unchecked_drops_the_checks(self):
        self.assertIn("is outside", self.layc("stars.lay --emit ir").stdout)
        self.assertNotIn("is outside", self.layc("stars.lay --emit ir --unchecked").stdout)

    def test_print_after(self):
        def passes(options):
            return re.findall(r"^// after (.*)$", self.layc(f"stars.lay -o a.hpp {options}").stderr, re.MULTILINE)

        every = passes("--print-after all")
        self.assertGreater(len(set(every)), 3)
        self.assertEqual(set(passes(f"--print-after {every[-1]}")), {every[-1]})
        self.assertEqual(passes(""), [])


class Explain(LaycTest):
    def layouts(self, options):
        return re.findall(r"^layout (\w+ = [^;]*);", self.layc(f"explain stars.lay {options}").stdout, re.MULTILINE)

    def test_its_output_reads_back(self):
        for options in ["", "--layout 'Stars = aosoa(5)'", "--layout 'Stars = aos packed'"]:
            self.write("kept.lay", self.layc(f"explain stars.lay {options}").stdout)
            self.assertEqual(len(self.layouts(options)), 1)
            self.assertEqual(self.layouts("--layouts kept.lay"), self.layouts(options))
            self.assertEqual(self.layc("run stars.lay peek stars=stars.csv at=1 --layouts kept.lay").stdout, "8\n")

    def test_which_layout_wins(self):
        self.write("stars.lay", self.read("stars.lay") + "layout Stars = aosoa(2);")
        self.write("other.lay", "layout Stars = aosoa(3);")
        self.assertEqual(self.layouts(""), ["Stars = aosoa(2)"])
        self.assertEqual(self.layouts("--layouts other.lay"), ["Stars = aosoa(3)"])
        self.assertEqual(self.layouts("--layout 'Stars = aos' --layouts other.lay"), ["Stars = aos"])
        self.assertEqual(self.layouts("--layout 'Stars = aos' --layout 'Stars = soa'"), ["Stars = soa"])
