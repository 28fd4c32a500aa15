"""Arrays whose indices or offsets need more than 32 bits."""

import os
import unittest

from harness import LaycTest

LENGTH = 2**32 + 1001
SIDE = 2**16 + 3

PROGRAM = """\
array Flags: bool[];
array Mask: bool[,];
record Pair { low: u32, high: u16 }
array Pairs: Pair[];
array Bytes: u8[];

kernel flags(all: mut Flags) {
    let n = len(all);
    parallel for i in n - 2000..n { all[i] = i % 2 == 0; }
    var count = 0;
    parallel for flag in all { count += i64(flag); }
    var gathered = 0;
    parallel for k in 0..4000 { gathered += i64(all[n - 1 - (k ^ 5)]); }
    all.push(true);
    print(len(all), count, gathered, all[n - 1], all[n - 2], all[n], all[1000]);
}

kernel mask(all: mut Mask) {
    let n = len(all, 0);
    parallel for i in 0..n { all[i, i] = true; }
    var count = 0;
    parallel for i in n - 40..n, j in 0..n { count += i64(all[i, j]) + i64(all[j, i]); }
    print(count, all[n - 1, n - 1], all[n - 1, n - 2]);
}

kernel pairs(all: mut Pairs) {
    let n = i32(len(all));
    parallel for [i], pair in all { pair = Pair(u32(i), u16(i >> 16)); }
    var wrong = 0;
    parallel for i in 0..n step 61 {
        let far = n - 1 - (i ^ 5) % n;
        wrong += i64(all[far].low != u32(far) || all[i].high != u16(i >> 16));
    }
    print(wrong, all[n - 1]);
}

kernel fill(all: mut Bytes) { parallel for [i], byte in all { byte = u8(i >> 26); } }
kernel ends(all: Bytes) { print(len(all), all[0], all[len(all) - 1]); }
"""


class LargeTest(LaycTest):
    def prints(self, line: str, expected: str) -> None:
        self.write("large.lay", PROGRAM)
        self.assertEqual(self.layc(f"run large.lay {line}").stdout, expected + "\n", line)

    def check_flags(self, options: str) -> None:
        self.prints(f"flags all={LENGTH} {options}", f"{LENGTH + 1} 1000 1000 true false true false")

    def check_mask(self, options: str) -> None:
        self.prints(f"mask all={SIDE}x{SIDE} {options}", "80 true false")


class ManyElements(LargeTest):
    def test_a_bit_each(self) -> None:
        self.check_flags("--layout 'Flags = soa as u1'")
        self.check_mask("--layout 'Mask = row_major soa as u1'")


@unittest.skipUnless(os.environ.get("LAY_LARGE_TESTS"), "takes 7 GB of memory and 4 GB of disk: set LAY_LARGE_TESTS=1")
class ManyBytes(LargeTest):
    def test_orders_and_the_header(self) -> None:
        self.check_flags("--layout 'Flags = soa as u1' --backend cpp")
        for order in ["column_major", "tiled(8, 8)", "bricks(16, 16)", "diagonal", "morton"]:
            self.check_mask(f"--layout 'Mask = {order} soa as u1'")

    def test_arrangements(self) -> None:
        length = 3 * 2**28 + 7
        for options in ["aos'", "aos packed'", "soa'", "aosoa(24)'", "aos' --backend cpp", "aos' --target scalar"]:
            self.prints(f"pairs all={length} --layout 'Pairs = {options}", f"0 {length - 1} {length >> 16}")

    def test_a_file(self) -> None:
        self.write("large.lay", PROGRAM)
        self.layc(f"run large.lay fill all={LENGTH} --out all=bytes.npy")
        self.prints("ends all=bytes.npy", f"{LENGTH} 0 64")
