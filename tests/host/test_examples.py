"""The examples' host programs, as the build leaves them."""

from pathlib import Path

from workshop import BUILD, LAYC, Workshop

PROGRAMS = Path(BUILD) / "examples"


class Examples(Workshop):
    def test_nbody_keeps_its_energy(self) -> None:
        line = self.execute(PROGRAMS / "nbody").splitlines()[1]
        before, after = map(float, line.removeprefix("energy ").split(", then "))
        self.assertAlmostEqual(after / before, 1, delta=0.01)

    def test_dimuon_finds_the_masses(self) -> None:
        # Masses of 90 and 70 GeV, and a pair of equal charges.
        self.write(
            "cms.csv",
            "Run,Type1,E1,px1,py1,pz1,Q1,E2,px2,py2,pz2,Q2\n1,G,45,45,0,0,1,45,-45,0,0,-1\n"
            "1,T,35,0,35,0,-1,35,0,-35,0,1\n1,G,45,45,0,0,1,45,-45,0,0,1\n",
        )
        lines = self.execute(PROGRAMS / "dimuon", "cms.csv").splitlines()
        self.assertEqual(lines[0], "2 of 3 events selected")
        self.assertEqual([line.split()[0] for line in lines if "#" in line], ["70", "90"])
        tallest = max(self.execute(PROGRAMS / "dimuon").splitlines(), key=len)
        self.assertEqual(tallest.split()[0], "90")

    def test_readout_swaps_bytes_and_rounds_to_levels(self) -> None:
        self.assertEqual(self.execute(PROGRAMS / "readout"), "channel 7: 1.02 GeV\nchannel 258: 511 GeV\n")

    def test_sobel_finds_a_step_and_no_frame(self) -> None:
        self.write("step.pgm", "P2 4 2 255\n10 10 90 90\n10 10 90 90\n")
        self.execute(PROGRAMS / "sobel", "step.pgm", "edges.png")
        self.write("show.lay", "kernel show(image: u8[,]) {}")
        shown = self.execute(LAYC, "run", "show.lay", "image=edges.png", "--out", "image=-")
        self.assertEqual(shown, "0,80,80,0\n" * 2)
        self.write("short.pgm", "P5 4 2")
        self.assertIn("cut short", self.execute(PROGRAMS / "sobel", "short.pgm", "edges.png", fails=True))

    def test_transport_keeps_the_energy_both_ways(self) -> None:
        sparse, dense, *plates = self.execute(PROGRAMS / "transport").splitlines()
        self.assertEqual(sparse.removeprefix("sparse"), dense.removeprefix("dense"))
        _, deposited, leaked, counted, tracks = (int(word) for word in dense.split() if word.isdigit())
        self.assertEqual(deposited + leaked, 200 * 1_000_000)
        self.assertAlmostEqual(counted / tracks, 0.9, delta=0.03)
        # A mark is a GeV, rounded down in each plate.
        self.assertIn(deposited // 1_000_000 - "".join(plates).count("#"), range(len(plates)))

    def test_b2hhh_finds_the_b_meson_under_every_layout(self) -> None:
        for layout, size in (("_aos", 144), ("_soa", 132), ("_split", 132), ("_reduced", 45.75), ("", None)):
            selected, memory, *bins = self.execute(PROGRAMS / f"b2hhh{layout}").splitlines()
            self.assertEqual(selected, "2792 of 1000000 events selected")
            self.assertEqual(max(bins, key=len).split()[0], "5275")
            if size is not None:
                self.assertAlmostEqual(int(memory.split()[0]) / 1e6, size, delta=0.01)
