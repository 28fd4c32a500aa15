"""Seeded programs in which every kind of loop that ranks treat differently follows every other. All is in integers."""

import random
from collections.abc import Callable

AXES = "ijk"
FIELDS = ["x", "y", "v[0]", "v[1]"]
PRELUDE = """
record Cell { x: i64, y: i32 = 3, v: i16[2] }
record Entry { at: i64, seen: list<i32> }
array Counts: i64[];
array Log: Entry[];
const steps: i32[4] = [0, -1, 2, 1];
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rank = self.random.choice([1, 2, 2, 3])
        self.axes = AXES[: self.rank]
        self.borders = [self.random.choice(["periodic", "clamp", "zero"]) for _ in self.axes]

    def arguments(self) -> list[str]:
        """For `layc run`, without those of MPI."""
        longest = {1: 90, 2: 26, 3: 13}[self.rank]
        even = self.random.random() < 0.4
        extents = [
            4 * self.random.randint(1, longest // 4) if even else self.random.randint(1, longest) for _ in self.axes
        ]
        words = [f"n{axis}={extent}" for axis, extent in zip(self.axes, extents, strict=True)] + [
            f"r={self.random.randint(0, 3)}"
        ]
        brick = ", ".join(self.random.choice("24") for _ in self.axes)
        orders = ["row_major", "column_major", "row_major pad(3)", f"bricks({brick})", f"bricks({brick})", "morton"]
        for name in ("Bordered", "Plain"):
            arrangement = self.random.choice(["aos", "soa", "soa", "aosoa(4)", "aos packed"])
            words += ["--layout", f"{name} = {arrangement} {self.random.choice(orders) if self.rank > 1 else ''}"]
        return words

    def source(self) -> str:
        extents = ", ".join(f"n{axis}" for axis in self.axes)
        shape = "[" + "," * (self.rank - 1) + "]"
        at = ", ".join(self.axes)
        seed = " + ".join(f"{axis} * {prime}" for axis, prime in zip(self.axes, (31, 17, 7), strict=False))
        kinds = [self.stencil] * 6 + [self.red_black, self.summary, self.push, self.serial, self.rearrange]
        body = "\n        ".join(self.random.choice(kinds)() for _ in range(self.random.randint(2, 5)))
        return f"""{PRELUDE}
array Bordered: Cell{shape} boundary({", ".join(self.borders)});
array Plain: Cell{shape};
fn digest(cells: Cell{shape}) -> i64 {{
    var h = 0;
    for c in cells {{ h = h * 31 + c.x + 3 * i64(c.y) + 5 * i64(c.v[0]) + 7 * i64(c.v[1]); }}
    return h;
}}
kernel main({", ".join(f"n{axis}: i64" for axis in self.axes)}, r: i64) {{
    var a = Bordered({extents});
    var b = Bordered({extents});
    var c = Plain({extents});
    var wide = Plain({", ".join(f"n{axis} + 1" for axis in self.axes)});
    var counts = Counts(5);
    var log = Log(0);
    parallel for [{at}] in a {{ a[{at}] = Cell({seed}, i32({seed}) ^ 85, [i16(i), 9]); }}
    for time in 0..5 {{
        {body}
    }}
    print(digest(a), digest(b), digest(c), digest(wide), counts[0], counts[4], len(log));
    var h = 0;
    for entry in log {{ h = h * 31 + entry.at; for item in entry.seen {{ h = h * 7 + i64(item); }} }}
    print(h);
}}
"""

    def index(self, array: str, axis: int, is_inside: bool) -> str:
        """Of an element that exists, or that the array's boundary gives."""
        name = self.axes[axis]
        extent = self.random.choice([f"len({array}, {axis})"] * 3 + [f"n{name}", f"(n{name} + 1) / 2"])
        step = self.random.choice([1, 1, 1, 2])
        if array in "ab":
            return self.random.choice(
                [name] * 5
                + [f"{name} - {step}", f"{name} + {step}"] * 2
                + [f"{name} + r", f"{name} + steps[time % 4]", f"i32({name}) - 1"]
            )
        guarded = [
            f"({name} + {step}) % ({extent})",
            f"mod({name} - {step}, {extent})",
            f"min({name} + {step}, {extent} - 1)",
            f"clamp({name} - r, 0, {extent} - 1)",
            f"({name} * 7) % ({extent})",
        ]
        if not is_inside:
            return self.random.choice(guarded)
        return self.random.choice(
            [name] * 8 + guarded + [f"max({name} - 1, 0)", f"({name} == 0 ? n{name} - 1 : {name} - 1)"]
        )

    def value(self, arrays: list[str], is_inside: bool = True) -> str:
        terms = [self.random.choice(["time", *self.axes])]
        for factor in range(1, self.random.randint(2, 4)):
            array = self.random.choice(arrays)
            indices = ", ".join(self.index(array, axis, is_inside) for axis in range(self.rank))
            terms.append(f"{2 * factor + 1} * i64({array}[{indices}].{self.random.choice(FIELDS[:2] + FIELDS)})")
        return " + ".join(terms)

    def loop(self, array: str, body: str) -> str:
        ranges = []
        for axis, name in enumerate(self.axes):
            extent = f"len({array}, {axis})"
            ranges.append(
                f"{name} in "
                + self.random.choice(
                    [f"0..{extent}"] * 7
                    + [f"1..{extent} - 1", f"time % 2..{extent} step 2", f"{extent} - 1..=0 step -3"]
                )
            )
        if self.random.random() < 0.2:
            ranges.reverse()
        if self.rank > 1 and self.random.random() < 0.2:
            return f"parallel for {ranges[0]} {{ for {', '.join(ranges[1:])} {{ {body} }} }}"
        return f"parallel for {', '.join(ranges)} {{ {body} }}"

    def stencil(self) -> str:
        target = self.random.choice(["a", "b", "b", "c", "wide"])
        value = self.value([array for array in ("a", "a", "b", "c", "wide") if array != target], target != "wide")
        field, scalar = self.random.choice([("x", "i64"), ("x", "i64"), ("y", "i32"), ("v[1]", "i16")])
        store = f"{target}[{', '.join(self.axes)}].{field} {self.random.choice(['=', '=', '+='])} {scalar}({value});"
        if self.random.random() < 0.2:
            store = f"if (i + time) % 3 != 0 {{ {store} }}"
        return self.loop(target, store) + (" swap(a, b);" if target == "b" and self.random.random() < 0.7 else "")

    def red_black(self) -> str:
        rest = "".join(f", {axis}" for axis in self.axes[1:])
        ranges = "".join(f", {axis} in 0..n{axis}" for axis in self.axes[1:])
        return (
            f"for colour in 0..2 {{ parallel for i in 1 + colour..ni - 1 step 2{ranges} "
            f"{{ c[i{rest}].x += c[i - 1{rest}].x + 3 * c[i + 1{rest}].x + a[i{rest}].x; }} }}"
        )

    def summary(self) -> str:
        updates = "total += value; most max= i16(value); counts[mod(value, 5)] += value;"
        body = f"let value = {self.value(['a', 'b', 'c'])}; {updates}"
        return f"if time != 1 {{ var total = time; var most: i16; {self.loop('a', body)} print(total, most); }}"

    def push(self) -> str:
        body = f"let value = {self.value(['a', 'c'])}; if value % 3 == 0 {{ log.push(Entry(at: value)); }}"
        marks = "parallel for [e] in log { if e % 4 == time { log[e].seen.push(i32(log[max(e - 1, 0)].at)); } }"
        return self.loop("a", body) + " " + self.random.choice([marks, marks, "log.resize(len(log) / 2);", ""])

    def serial(self) -> str:
        array = self.random.choice("abc")
        middle = "".join(f", n{axis} / 2" for axis in self.axes[1:])
        return self.random.choice(
            [
                f"{array}[time % ni{middle}].x += 1000; print({array}[ni - 1{middle}].y);",
                f"for i in 0..ni {{ {array}[i{middle}].y = i32(i + time); }}",
                f"for i in 1..ni {{ {array}[i{middle}].x += {array}[i - 1{middle}].x; }}",
                "log.push(Entry(at: time));",
            ]
        )

    def rearrange(self) -> str:
        extents = ", ".join(f"n{axis}" for axis in self.axes)
        at = ", ".join(self.axes)
        back = ", ".join(reversed(self.axes))
        diagonal = ", ".join("s" for _ in self.axes)
        window = f"for near in max(i - r, 0)..min(i + 2, ni) {{ c[{at}].x += i64(a[near{at[1:]}].y); }}"
        choices: list[Callable[[], str]] = [
            lambda: self.random.choice(["copy(a, c);", "copy(c, b);"]),
            lambda: f"if time == 2 {{ var fresh = Bordered({extents}); swap(fresh, b); }}",
            lambda: (
                f"if true {{ var turned = Plain({', '.join(f'n{axis}' for axis in reversed(self.axes))}); "
                f"parallel for [{at}] in a {{ turned[{back}].x = {self.value(['a'])}; }} "
                "print(digest(turned)); }"
            ),
            lambda: (
                f"if true {{ var own: i64[6]; parallel for s in 0..6 {{ own[s] = s + a[{diagonal}].x; }} print(own); }}"
            ),
            lambda: self.loop("c", window),
        ]
        return self.random.choice(choices)()
