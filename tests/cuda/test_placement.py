"""What the GPU's passes make of loops, read from the kernels that they give."""

import re

from workshop import LAYC, ROOT, Workshop

NBODY = ROOT / "examples/nbody/nbody.lay"


class Placement(Workshop):
    def kernels(self, source: str, *options: str) -> list[str]:
        self.write("program.lay", source)
        return self.execute(LAYC, "program.lay", "--emit=cuda", "--verify", *options).split("LAY_KERNEL void")[1:]

    def test_bodies_coalesce_and_are_read_in_tiles_or_vectors(self) -> None:
        self.assertIn("layout Bodies = soa;", self.execute(LAYC, "explain", NBODY, "--target=cuda"))
        update, move = self.kernels(NBODY.read_text())[:2]
        self.assertEqual(update.count("scalar::barrier()"), 2)
        self.assertEqual(update.count("rsqrt_estimate"), 2, "for whole tiles, and for the last")
        self.assertEqual(move.count("read<scalar::Vector<float, 4>, 16>"), 6)
        self.assertEqual(move.count("write<16>"), 3)

    def test_accesses_are_as_wide_as_their_alignment(self) -> None:
        source = """record R { a: u8, b: f64[3] } array A: R[];
            kernel k(a: mut A) { parallel for r in a { r.b[r.a % 3] *= 2; } }"""
        for layout, alignment in (("aos", 8), ("soa", 8), ("aosoa(8)", 8), ("aos packed", 1)):
            (kernel,) = self.kernels(source, "--layout", f"A = {layout}")
            self.assertEqual(set(re.findall(r"read<double, (\d+)>", kernel)), {str(alignment)}, layout)

    def test_neighbouring_threads_take_the_last_index_in_any_nest(self) -> None:
        for header in ("i in 0..n, j in 0..m", "j in 0..m, i in 0..n"):
            source = f"kernel k(a: mut f32[,], n: i64, m: i64) {{ parallel for {header} {{ a[i, j] = 1; }} }}"
            for kernel in self.kernels(source):
                self.assertNotIn("for (", kernel)
                self.assertRegex(kernel, r"j_\d+ = scalar::sub\(")

    def test_an_independent_serial_loop_is_spread_and_a_dependent_one_is_not(self) -> None:
        loop = "kernel k(a: mut f32[]) {{ for i in 1..len(a) {{ a[i] += {}; }} }}"
        self.assertIn("threadIdx", self.kernels(loop.format("1"))[-1])
        self.assertNotIn("threadIdx", self.kernels(loop.format("a[i - 1]"))[-1])

    def test_only_contended_places_are_atomic(self) -> None:
        loop = "kernel k(a: mut i32[], at: u8[]) {{ parallel for [i] in at {{ a[{}] += 1; }} }}"
        self.assertNotIn("atomic", self.kernels(loop.format("i"))[-1])
        histogram = self.kernels(loop.format("at[i]"))[-1]
        self.assertIn("atomic<scalar::Combine::Add, 4>", histogram)
        self.assertIn("scalar::shared()", histogram)

    def test_pushes_take_one_pass_unless_an_iteration_makes_many(self) -> None:
        loop = "kernel k(a: i32[], b: mut i32[]) {{ parallel for v in a {{ {} {{ b.push(100 / v); }} }} }}"
        (once,) = self.kernels(loop.format("if v < 7"))
        self.assertIn("read<scalar::Vector<scalar::I32, 4>, 16>", once)
        self.assertEqual(len(self.kernels(loop.format("for k in 0..v"))), 2)

    def test_the_host_may_not_round_otherwise(self) -> None:
        command = (LAYC, ROOT / "tests/cuda/lamps.lay", "--host-layout=Lamps = aos")
        self.assertIn("lossy storage", self.execute(*command, "--target=cuda", fails=True))
        self.assertIn("need --target cuda", self.execute(*command, fails=True))

    def test_a_cpu_back_end_refuses_the_target(self) -> None:
        self.assertIn("--backend cuda", self.execute(LAYC, "run", NBODY, "--target=cuda", fails=True))
