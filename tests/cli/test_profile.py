"""What `layc profile` counts, and what other commands make of its file."""

import csv
import json
import re
from pathlib import Path

from harness import STARS, LaycTest

B2HHH = Path(__file__).resolve().parents[2] / "examples" / "b2hhh" / "b2hhh.lay"

WALKS = """\
record Cell { dense: i32, strided: i32, sparse: i32, random: i32, unused: i32, slots: i32[3], total: i64 }
array Cells: Cell[];

kernel main(cells: mut Cells, kept: mut i32[]) -> i32 {
    let n = len(cells);
    var sum: i32 = 0;
    parallel for [i], cell in cells {
        let whole = cells[i].slots;
        cell.dense = i32(i % 6) + whole[0];
        cells[i % 2].total += 1;
        if i % 10 == 0 { kept.push(i32(i)); }
    }
    for i in 0..n step 4 { sum += cells[i].strided + cells[i].strided; }
    for i in 0..n { if random(1, i, 0) < 0.1 { sum += cells[i].sparse; } }
    for i in 0..100 { sum += cells[i64(random(2, i, 0) * f64(n))].random; }
    for i in 0..n {
        if i == 7 { break; }
        cells[0].slots[1 + i % 2] += 1;
    }
    return sum + cells[5].dense;
}
"""


class Profile(LaycTest):
    def counts(self, line: str) -> dict[str, tuple[int, int]]:
        self.layc(f"profile {line} --counts counts.csv")
        rows = csv.DictReader(self.read("counts.csv").splitlines())
        return {f"{row['array']}.{row['field']}": (int(row["reads"]), int(row["writes"])) for row in rows}

    def test_counts_are_those_of_the_program_as_written(self):
        self.write("walks.lay", WALKS)
        counts = self.counts("walks.lay cells=50000 --backend interp")
        self.assertAlmostEqual(counts["cells.sparse"][0], 5000, delta=300)
        expected = {
            "cells.dense": (1, 50000),
            "cells.strided": (25000, 0),
            "cells.sparse": counts["cells.sparse"],
            "cells.random": (100, 0),
            "cells.unused": (0, 0),
            "cells.slots[0]": (50000, 0),
            "cells.slots[1]": (4, 4),
            "cells.slots[2]": (3, 3),
            "cells.total": (50000, 50000),
            "kept.value": (0, 5000),
        }
        self.assertEqual(counts, expected)
        on_lanes = "--layout 'Cells = aosoa(3)' --vectorize always --unchecked"
        for options in ["--threads 3 --repeat 2 --verify", on_lanes]:
            self.assertEqual(self.counts(f"walks.lay cells=50000 {options}"), expected, options)

    def test_a_copy_reads_a_field_when_it_is_needed_and_the_compiler_counts_nothing_of_its_own(self):
        self.write(
            "copies.lay",
            """record Row { late: f64, single: f64, inner: f64, changed: f64 = 1, pair: i32[2] in 0..=9 }
            array Rows: Row[];
            fn inner_if(row: Row, wanted: bool) -> f64 { if wanted { return row.inner * row.inner; } return 0; }
            kernel main(rows: mut Rows) -> f64 {
                var other = Rows(5);
                other.resize(10);
                var total: f64 = 0;
                for [i] in rows {
                    let row = rows[i];
                    let single = rows[i].single;
                    rows[i].changed = 5;
                    other[i].pair = rows[i].pair;
                    total += inner_if(rows[i], i < 2);
                    if i >= 3 { continue; }
                    total += row.late + row.changed + single;
                }
                return total;
            }""",
        )
        counts = self.counts("copies.lay rows=10 --backend interp --verify -o copies.profile")
        self.assertEqual(
            {field: count for field, count in counts.items() if count != (0, 0)},
            {"rows.late": (3, 0), "rows.single": (10, 0), "rows.inner": (2, 0), "rows.changed": (10, 10)}
            | {f"rows.pair[{slot}]": (10, 0) for slot in (0, 1)}
            | {f"other.pair[{slot}]": (0, 10) for slot in (0, 1)},
        )
        result = self.layc("run copies.lay rows=10 --profile copies.profile --verify")
        self.assertEqual((result.stdout, result.stderr), ("3\n", ""))

    def test_the_table_tells_patterns_branches_and_ranges(self):
        self.write("walks.lay", WALKS)
        text = self.layc("profile walks.lay cells=2000 --backend interp").stdout
        self.assertTrue(text.startswith("5\n"), text)
        for pattern in ["dense", "strided", "sparse", "random", "unused"]:
            self.assertRegex(text, rf"\n  {pattern} +\d+ +\d+  {pattern} ")
        self.assertRegex(text, r"2000 +200 +10.0% +walks.lay:11 +if i % 10 == 0")
        self.assertRegex(text, r"1 +8 +walks.lay:16 +for i in 0..n")
        self.assertIn("Cell.dense: i32 in 0..=7", text)
        self.assertNotIn("Cell.unused: ", text)

    def test_loops_and_branches_are_those_of_the_source(self):
        self.write(
            "nests.lay",
            """enum Side { left, middle, right }
            kernel main(grid: mut f32[,], sides: mut Side[]) {
                parallel for [i, j] in grid { grid[i, j] = log(f32(random(1, i, j))); }
                var k = 0;
                while k < 5 && exp(f64(k)) > 0 { sides[k] = k < 2 ? Side.middle : Side.right; k += 1; }
            }""",
        )
        text = self.layc("profile nests.lay grid=30x20 sides=9 --backend interp").stdout
        self.assertIn("middle..=right", text)
        tables = text.split("Branches")[1].split("Loops")
        branches, loops = (re.findall(r"^ +(\d+) +(\d+) ", table, re.MULTILINE) for table in tables)
        self.assertEqual(branches, [("6", "5"), ("5", "2")])
        self.assertEqual(loops, [("1", "600"), ("1", "5")])

    def test_b2hhh_has_its_cut_flow(self):
        self.layc(f"run {B2HHH} generate n=20000 --out events=events.npy --backend interp")
        flow = map(int, self.layc(f"run {B2HHH} cut_flow events=events.npy --backend interp").stdout.split())
        counts = self.counts(f"{B2HHH} spectrum events=events.npy counts=500")
        cuts = [f"events.h{hadron}.{field}" for field in ["is_muon", "prob_k", "prob_pi"] for hadron in (1, 2, 3)]
        self.assertEqual([counts[field] for field in [*cuts, "events.h3.pz"]], [(count, 0) for count in flow])

    def test_a_profile_changes_the_layout_and_no_result(self):
        self.write(
            "either.lay",
            """record Row { a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64 }
            array Rows: Row[];
            kernel main(rows: Rows, scans: i64, lookups: i64) -> f64 {
                var total: f64 = 0;
                for round in 0..scans { parallel for row in rows { total += row.a + 1; } }
                for k in 0..lookups { total += sum(rows[k * k * 7919 % len(rows)]) + 1; }
                return total;
            }""",
        )
        layouts = []
        for work in ["scans=3 lookups=0", "scans=0 lookups=50000"]:
            self.layc(f"profile either.lay rows=300000 {work} -o work.profile")
            explained = self.layc("explain either.lay --profile work.profile --caches 32K,256K,1M").stdout
            layouts.append(re.sub(r"//.*\n", "", explained))
            result = self.layc("run either.lay rows=10 scans=2 lookups=3 --profile work.profile")
            self.assertEqual((result.stdout, result.stderr), ("23\n", ""))
        self.assertIn("layout Rows = aos;", layouts[1])
        self.assertNotEqual(layouts[0], layouts[1])

    def test_a_stale_profile_only_warns(self):
        self.layc("profile stars.lay grow stars=3 -o old.profile --backend interp")
        self.write("stars.lay", "// A new comment.\nlayout Stars = soa;\n" + STARS.replace("0..=9", "0..=7"))
        self.assertEqual(self.layc("check stars.lay --profile old.profile").stderr, "")
        for old, new in [("star.pos.x +=", "star.pos.y +="), ("kernel grow", "kernel swell")]:
            self.write("stars.lay", STARS.replace(old, new))
            result = self.layc("stars.lay --profile old.profile")
            self.assertIn("warning: the profile old.profile no longer matches the kernel 'grow'", result.stderr)
            self.assertEqual(result.stdout, self.layc("stars.lay").stdout)

    def test_false_counts_change_no_result(self):
        self.layc("profile stars.lay grow stars=3 -o true.profile --backend interp")
        for number in [0, 2**64 - 1]:
            profile = json.loads(self.read("true.profile"))
            for key in ["sums", "peaks"]:
                profile["kernels"][0][key] = [number] * len(profile["kernels"][0][key])
            self.write("false.profile", json.dumps(profile))
            result = self.layc("run stars.lay grow stars=stars.csv --profile false.profile")
            self.assertEqual(result.stdout, "grown 2\n11\n")
            self.layc("explain stars.lay --profile false.profile --svg false.svg")

    def test_a_bad_file_is_an_error(self):
        self.layc("profile stars.lay grow stars=3 -o good.profile --backend interp")
        good = self.read("good.profile")
        self.fails("check stars.lay --profile absent.profile", 1, "cannot read the profile absent.profile")
        for text, message in [
            ("", "damaged"),
            (good[: len(good) // 2], "damaged"),
            (good.replace("[1,", "[-1,"), "damaged"),
            (good.replace('"version": 1', '"version": 2'), "has version 2"),
        ]:
            self.write("bad.profile", text)
            self.fails("stars.lay --profile bad.profile -o stars.hpp", 1, "bad.profile", message)

    def test_a_failure_writes_nothing(self):
        self.write("old.profile", "old")
        self.fails("profile stars.lay peek stars=2 at=2 -o old.profile --counts new.csv", 1, "stars.lay:16")
        self.fails("profile stars.lay grow stars=2 -o old.profile --html absent/page.html", 1, "absent/page.html")
        self.fails("profile stars.lay grow -o same --counts same", 2, "two outputs")
        self.fails("profile stars.lay grow stars=stars.csv --counts stars.csv", 2, "would overwrite")
        self.assertNotIn("sums", self.fails("profile stars.lay grow nonsense=1", 2, "no parameter"))

    def test_the_build_depends_on_its_profile(self):
        self.layc("profile stars.lay grow stars=3 -o stars.profile --backend interp")
        self.layc("stars.lay --profile stars.profile -o stars.hpp --depfile stars.d")
        self.assertIn("stars.profile", self.read("stars.d"))
