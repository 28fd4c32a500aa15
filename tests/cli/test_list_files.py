"""Lists on their way from data files, through every layout and back end, to files again."""

import random

from harness import LaycTest

EVENTS = """\
enum Kind { muon, pion }
record Hit { e: f32, pos: i16[2], kind: Kind, seen: bool = true }
record Track { hits: list<Hit>, weight: f64 }
record Event { id: i64, tracks: Track[2], big: list<u64, 3>, pairs: list<f64[2]> }
array Events: Event[];

kernel main(events: mut Events) { for event in events { event.id += 1; } }
"""
HIT = ["e", "pos[0]", "pos[1]", "kind", "seen"]
TRACKS = [f"tracks[{k}].{leaf}" for k in range(2) for leaf in [*(f"hits.{part}" for part in HIT), "weight"]]

ROWS = """\
record Row { id: i32, links: list<i32> in 0..=99 }
array Rows: Row[];

kernel main(rows: mut Rows) -> i64 {
    var total = 0;
    for row in rows {
        row.links.push(row.id);
        total += len(row.links);
    }
    return total;
}
"""
ROWS_CSV = "id,links\n1,[1 2 3]\n2,[]\n3,[50]\n"
PUSHED = "7\nid,links\n1,[1 2 3 1]\n2,[2]\n3,[50 3]\n"


def events_table(count: int, first_id: int) -> str:
    choices = random.Random(8)

    def lists(longest: int, *columns: list[str]) -> list[str]:
        length = choices.randint(0, longest)
        return [f"[{' '.join(choices.choices(values, k=length))}]" for values in columns]

    floats, shorts = ["-0", "0.1", "nan", "-inf", "3e+38"], ["-32768", "7", "32767"]
    lines = [",".join(["id", *TRACKS, "big", "pairs[0]", "pairs[1]"])]
    for index in range(count):
        cells = [str(first_id + index)]
        for weight in ["0.5", "2"]:
            cells += [*lists(5, floats, shorts, shorts, ["muon", "pion"], ["true", "false"]), weight]
        cells += lists(3, ["0", "18446744073709551615"]) + lists(4, floats, floats)
        lines.append(",".join(cells))
    return "\n".join(lines) + "\n"


class ListFiles(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("rows.lay", ROWS)
        self.write("rows.csv", ROWS_CSV)

    def test_a_round_trip_changes_nothing(self):
        self.write("events.lay", EVENTS)
        # More than one batch.
        self.write("events.csv", events_table(4200, 0))
        expected = events_table(4200, 1)
        for options in [
            "--layout 'Events = aos inline(0)'",
            "--layout 'Events = aosoa(4) inline(2) split'",
            "--layout 'Events = soa inline(3) whole' --backend interp",
        ]:
            self.layc(f"run events.lay events=events.csv --target scalar --out events=out.csv {options}")
            self.assertTrue(self.read("out.csv") == expected, options)

    def test_each_repeat_starts_from_the_file(self):
        for options in ["--backend jit", "--backend interp", "--backend cpp --target scalar"]:
            line = f"run rows.lay rows=/dev/stdin --repeat 3 --layout 'Rows = soa inline(1)' --out rows=- {options}"
            self.assertEqual(self.layc(line, input=ROWS_CSV).stdout, PUSHED)

    def test_a_column_is_named_outright(self):
        self.write("other.csv", ROWS_CSV.replace("links", "to"))
        self.assertEqual(self.layc("run rows.lay rows=other.csv --column rows.links=to --out rows=-").stdout, PUSHED)
        self.fails("run rows.lay rows=rows.csv --column rows.links=to", 1, "rows.csv:1", "no column for 'to'")

    def test_an_item_must_fit_its_range_and_its_storage(self):
        self.write("far.csv", "id,links\n1,[]\n2,[5 100]\n")
        self.fails("run rows.lay rows=far.csv", 1, "far.csv:3", "'links'", "item 2", "0..=99")
        self.write("loose.lay", ROWS.replace(" in 0..=99", ""))
        for command in ["run", "tune"]:
            line = f"{command} loose.lay rows=far.csv --layout 'Rows = soa {{ links: as u4; }}'"
            self.fails(line, 1, "far.csv:3", "links", "100")

    def test_a_file_that_cannot_hold_lists_is_refused_before_the_run(self):
        self.fails("run rows.lay rows=absent.csv --out rows=out.npy", 1, "out.npy", "cannot hold the list 'links'")

    def test_profile_and_tune_read_a_pipe_once(self):
        profiled = self.layc("profile rows.lay rows=/dev/stdin --target scalar --out rows=-", input=ROWS_CSV)
        self.assertIn(PUSHED, profiled.stdout)
        tuned = self.layc("tune rows.lay rows=/dev/stdin --target scalar --threads 1 --budget 600", input=ROWS_CSV)
        trials = tuned.stdout.split("\n\n")[0].splitlines()[1:]
        self.assertGreater(len(trials), 1)
        self.assertEqual({trial.split()[5] for trial in trials}, {"same"})
