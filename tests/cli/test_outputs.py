"""A failure leaves every output as it was, and an output that cannot be written is a failure."""

import os
import resource

from harness import LaycTest


class Outputs(LaycTest):
    def test_failures_leave_files_alone(self):
        for name in ["old.csv", "old.hpp", "old.d"]:
            self.write(name, "precious")
        self.write("bad.lay", "kernel main() { nothing(); }")
        self.fails("run stars.lay peek stars=1 at=1 --out stars=old.csv --out stars=new.npy", 1)
        self.fails("run stars.lay grow stars=absent.csv --out stars=old.csv", 1)
        self.fails("run stars.lay grow stars=1 --out stars=old.csv --out stars=/dev/full", 1, "/dev/full")
        self.fails("bad.lay -o old.hpp --depfile old.d", 1)
        self.fails("stars.lay -o old.hpp --depfile absent/new.d", 1, "absent/new.d")
        self.fails("stars.lay -o absent/new.hpp --depfile old.d", 1, "absent/new.hpp")

    def test_a_write_that_stops_halfway_leaves_the_file_alone(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.fails("run stars.lay grow stars=5000 --out stars=stars.csv", 1, "stars.csv", preexec_fn=limit)

    def test_outputs_are_checked_before_the_run(self):
        self.write("cube.lay", 'kernel main(cube: i32[,,]) { print("ran"); }')
        (self.folder / "folder").mkdir()
        for path in ["absent/cube.npy", "folder", "cube.csv", "-"]:
            self.assertEqual(self.layc(f"run cube.lay cube=1x1x1 --out cube={path}", 1).stdout, "", path)
        for path in ["absent/stars.csv", "folder"]:
            self.assertEqual(self.layc(f"run stars.lay grow --out stars={path}", 1).stdout, "", path)

    def test_outputs_do_not_collide(self):
        self.fails("run stars.lay grow --out stars=a.csv --out stars=./a.csv", 2, "two outputs")
        self.fails("stars.lay -o a.hpp --depfile a.hpp", 2, "two outputs")
        self.fails("stars.lay -o ./stars.lay", 2, "source")
        self.fails("run stars.lay grow --out stars=stars.lay", 2, "source")
        self.fails("run stars.lay grow --out stars=", 2, "empty")

    def test_an_input_may_be_replaced(self):
        self.layc("run stars.lay grow stars=stars.csv --out stars=stars.csv")
        self.assertEqual(self.read("stars.csv").splitlines()[1], "3,2,3,4,5")

    def test_stdout_that_cannot_be_written(self):
        self.write("endless.lay", 'kernel main() { while true { print("again"); } }')
        lines = ["run stars.lay grow --out stars=stars.csv", "explain stars.lay", "stars.lay", "--help"]
        with open("/dev/full", "w") as full:
            for line in lines:
                self.fails(line, 1, "stdout", stdout=full)
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "w") as closed:
            for line in [*lines, "run endless.lay"]:
                self.fails(line, 1, "Broken pipe", stdout=closed)
