"""How profiles, data files, `tune` and the pictures treat lists."""

import csv
import re
from xml.etree import ElementTree

from harness import LaycTest

ROWS = """\
record Hit { at: i32[2] }
record Row { links: list<i32>, hits: list<Hit, 4> }
array Rows: Row[];

kernel main(rows: mut Rows) -> i32 {
    parallel for [i] in rows {
        for k in 0..(i == 7 ? 300 : i % 4) { rows[i].links.push(i32(k)); }
        rows[i].hits.resize(2);
    }
    var sum: i32 = 0;
    parallel for [i] in rows {
        for link in rows[i].links { sum += link; }
        sum += rows[i].hits[1].at[i % 2];
        rows[i].hits.clear();
    }
    rows[0].links = rows[2].links;
    sum += rows[1].links.pop();
    return sum;
}

kernel peek(rows: Rows) -> i64 { return len(rows[0].links); }
"""

BUMP = """\
record Row { links: list<i32> }
array Rows: Row[];
kernel main(rows: mut Rows) { parallel for row in rows { for link in row.links { link += 1; } } }
"""


def histogram(text: str, name: str) -> dict[str, int]:
    rows = text.split(f"Lengths of {name}:")[1].split("\n\n")[0].splitlines()[2:]
    return {row.split()[0]: int(row.split()[1]) for row in rows if row.split()[1] != "0"}


class ListLayouts(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("rows.lay", ROWS)
        self.write("bump.lay", BUMP)
        self.write("rows.csv", "links\n" + "[1 2 3]\n[4]\n[5 6]\n" * 20)

    def test_counts_and_lengths_are_the_same_on_every_back_end(self) -> None:
        items = 150 - 3 + 300
        expected = {
            "len(links)": (items + 100 + 1 + 1, items + 1 + 1),
            "links[]": (items + 2 + 1, items + 2),
            "len(hits)": (100, 200),
            "hits[].at[0]": (50, 200),
            "hits[].at[1]": (50, 200),
        }
        for options in ["--backend interp", "--threads 3 --layout 'Rows = soa inline(2)'", "--backend cuda-emulated"]:
            text = self.layc(f"profile rows.lay rows=100 --counts counts.csv {options}").stdout
            rows = csv.DictReader(self.read("counts.csv").splitlines())
            self.assertEqual({row["field"]: (int(row["reads"]), int(row["writes"])) for row in rows}, expected, options)
            self.assertEqual(histogram(text, "rows.links"), {"0": 25, "1": 24, "2..=3": 50, "256..=511": 1}, options)
            self.assertEqual(histogram(text, "rows.hits"), {"0": 100, "2": 100}, options)
            self.assertIn("Row.links: list<i32> in 0..=511", text)

    def test_a_short_call_counts_a_sample_of_a_long_array(self) -> None:
        text = self.layc("profile rows.lay peek rows=40960 --backend interp").stdout
        self.assertEqual(histogram(text, "rows.links"), {"0": 4096})

    def test_a_profile_gives_the_inline_size(self) -> None:
        self.assertIn("inline(0)", self.layc("explain bump.lay --target avx2").stdout)
        self.layc("profile bump.lay rows=rows.csv --backend interp -o bump.profile --html page.html")
        text = self.layc("explain bump.lay --target avx2 --profile bump.profile").stdout
        self.assertIn("layout Rows = soa inline(3) split;", text)
        self.assertIn("Lengths of rows.links: 60 lists, with 2 items on average", self.read("page.html"))

    def test_a_run_goes_by_the_lengths_in_its_files(self) -> None:
        def code(options: str) -> str:
            return self.layc(f"run bump.lay --backend interp --print-after storage {options}").stderr

        self.assertEqual(code("rows=rows.csv"), code("rows=rows.csv --layout 'Rows = inline(3)'"))
        self.assertNotEqual(code("rows=rows.csv"), code("rows=rows.csv --layout 'Rows = inline(0)'"))

    def test_tune_tries_inline_sizes_whole_and_split(self) -> None:
        text = self.layc("tune bump.lay rows=rows.csv --target scalar --threads 1 --budget 600").stdout
        for slots in ["inline(0)", "inline(2) split", "inline(2) whole", "inline(3) split", "inline(3) whole"]:
            self.assertRegex(text, rf"same +Rows = .*, links {re.escape(slots)}")

    def test_the_picture_shows_lengths_slots_spill_words_and_the_arena(self) -> None:
        self.layc("explain rows.lay --layout 'Rows = aos { links: inline(2); hits: inline(0); }' --svg picture.svg")
        titles = {str(title.text) for title in ElementTree.parse(self.folder / "picture.svg").iterfind(".//{*}title")}
        for title in [
            "spill(links) of element 0: 64 bits from bit 0",
            "len(links) of element 0: 32 bits from bit 64",
            "links[1] of element 0: 32 bits from bit 128",
            "links[] of item 3: 32 bits from bit 96",
            "hits[].at[1] of item 1: 32 bits from bit 96",
        ]:
            self.assertIn(title, titles)
