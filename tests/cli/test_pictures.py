"""`explain --svg`, and the pages of `profile` and `tune` as headless Chromium lays them out."""

import html
import json
import os
import re
import shlex
import subprocess
from typing import Any
from xml.etree import ElementTree

from harness import STARS, LaycTest

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "<b id=\"bold\">&amp;'"

BROWSER = [
    os.environ.get("CHROMIUM", "chromium"),
    *"--headless --disable-gpu --disable-quic --disable-sync --window-size=1200,900 --dump-dom".split(),
    *"--no-first-run --disable-background-networking --disable-component-update".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Chromium cannot start its sandbox as root.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
const leaves = (inner, outer) => inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
document.body.textContent = JSON.stringify({
    text: document.body.innerText,
    foreign: all("#bold, script, link, img, [src], [href]").length - 1,
    overflow: document.documentElement.scrollWidth > innerWidth,
    clipped: all("svg text").filter((text) => leaves(box(text), box(text.closest("svg")))).length,
    bars: all(".bar").map((bar) => box(bar).width),
    heat: all("svg.heat").map((strip) => [...strip.children].map((bin) => getComputedStyle(bin).fill)),
    layouts: all("svg.layout").length,
    charts: all("svg.errors").length,
});
</script>"""


class Pictures(LaycTest):
    def codes(self, line: str) -> dict[str, tuple[float, float]]:
        """By its tooltip, where each scalar starts in its cache line and how long it is, in bytes."""
        self.layc(f"explain {line} --svg picture.svg")
        rectangles = list(ElementTree.parse(self.folder / "picture.svg").iter(f"{SVG}rect"))
        row = next(rectangle for rectangle in rectangles if rectangle.get("class") == "line")
        left, byte = float(row.attrib["x"]), float(row.attrib["width"]) / 64
        return {
            str(code[0].text).split(":")[0]: (
                (float(code.attrib["x"]) - left) / byte,
                float(code.attrib["width"]) / byte,
            )
            for code in rectangles
            if code.get("class") == "code"
        }

    def browse(self, name: str) -> dict[str, Any]:
        """Without the page's own ban on scripts, so that the probe runs."""
        probed = self.write("probed.html", re.sub(r"<meta http-equiv.*", "", self.read(name)) + PROBE)
        command = [*BROWSER, f"--user-data-dir={self.folder}/browser", probed.as_uri()]
        document = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
        page: dict[str, Any] = json.loads(html.unescape(document.split("<body>")[1].split("</body>")[0]))
        self.assertEqual((page["foreign"], page["overflow"], page["clipped"]), (0, False, 0))
        return page

    def test_every_scalar_is_drawn_where_it_lies(self):
        for layout, expected in {
            "aos": {"kind of element 0": (8, 1), "flux[1] of element 0": (24, 8), "pos.y of element 1": (36, 4)},
            "aosoa(2)": {"pos.y of element 1": (12, 4), "flux[1] of element 1": (48, 8)},
            "soa { kind: as u4; flux: sliced(16); }": {
                "kind of element 3": (1.5, 0.5),
                "flux[1] key of element 5": (10, 2),
            },
        }.items():
            codes = self.codes(f"stars.lay --layout 'Stars = {layout}'")
            self.assertEqual({name: codes[name] for name in expected}, expected, layout)

    def test_a_profile_puts_the_busiest_plane_first(self):
        self.write(
            "flags.lay",
            """record Row { weight: f64, chosen: bool }
            array Rows: Row[];
            layout Rows = soa { chosen: as u1; }
            kernel main(rows: mut Rows) { for row in rows { if row.chosen { row.weight = 1; } } }""",
        )
        self.layc("profile flags.lay rows=9 -o flags.profile --backend interp")
        for options, order in [("", ["weight", "chosen"]), ("--profile flags.profile", ["chosen", "weight"])]:
            picture = ElementTree.fromstring(self.layc(f"explain flags.lay {options} --svg -").stdout)
            labels = [label.text for label in picture.iter(f"{SVG}text")]
            self.assertEqual([label for label in labels if label in order], order)
            self.assertIn("elements 0 to 511, 1 bit each", labels)

    def test_a_huge_element_gives_a_small_picture(self):
        self.write("huge.lay", "record Huge { a: u8[60000], b: f64[100, 100] } array A, B: Huge[]; layout A = soa;")
        self.assertLess(len(self.codes("huge.lay")), 3000)
        self.assertIn("and 59996 more planes", self.read("picture.svg"))

    def test_an_order_is_drawn_with_its_positions(self):
        self.write(
            "grid.lay",
            """array Grid: f64[,];
            fn backwards(i: i64, j: i64, n: i64, m: i64) -> i64 { return n * m - 1 - i * m - j; }
            fn stops(i: i64, j: i64, n: i64, m: i64) -> i64 { return 1 / (n - m); }
            fn area(n: i64, m: i64) -> i64 { return n * m; }""",
        )
        for order, text in {
            "column_major pad(2)": "[1, 2] is at position 25<",
            "tiled(4, 4)": "[5, 6] is at position 86<",
            "morton": "[2, 3] is at position 13<",
            "order(backwards, area)": "[0, 1] is at position 254<",
            "order(stops, area)": "Elements come in the order order(stops, area).",
        }.items():
            self.codes(f"grid.lay --layout 'Grid = {order}'")
            self.assertIn(text, self.read("picture.svg"))

    def test_the_profile_page(self):
        name = f"{MARKUP}.lay"
        branch = "if star.pos.x < 1 /* </td><script>" + MARKUP + " */ && by > 5 { star.kind = 1; }"
        self.write(name, STARS.replace("total += star.pos.x;", branch))
        self.layc(f"profile {shlex.quote(name)} grow stars=640 by=0 --html page.html --backend interp")
        page = self.browse("page.html")
        for text in [name, "</td><script>" + MARKUP, "stars: Stars, 640 elements", "layout Stars ="]:
            self.assertIn(text, page["text"])
        used, unused = page["heat"][:2]
        self.assertEqual((len(set(used)), len(set(unused))), (1, 1))
        self.assertNotEqual(used, unused)
        self.assertGreater(page["layouts"], 0)

    def test_the_tuning_page(self):
        name = os.fsdecode(b"\xff\x01" + MARKUP.encode() + b".lay")
        self.write(name, STARS)
        options = "--precision pos --tolerance 1e-3 --backend interp --budget 600"
        self.layc(f"tune {shlex.quote(name)} grow stars=stars.csv by=0.01 {options} --html page.html")
        page = self.browse("page.html")
        for text in ["\ufffd\ufffd" + MARKUP, "recommended", "too coarse", "Before", "After"]:
            self.assertIn(text, page["text"])
        self.assertEqual((len(page["bars"]), page["charts"], page["layouts"]), (7, 1, 2))
        self.assertGreater(max(page["bars"]), 100)
