"""Generated headers on the emulator, which must also notice what a GPU would not forgive."""

from headers import EVERYTHING, HERE, write_for_host_api
from workshop import CLANG, COMMON_FLAGS, GCC, LAYC, ROOT, Workshop

SANITIZED = [CLANG, "-fsanitize=thread", "-O0"]


class Emulation(Workshop):
    def test_the_host_api(self) -> None:
        write_for_host_api(self)
        self.execute(GCC, *COMMON_FLAGS, "-Wall", "-Wextra", "-Werror", "-x", "c++", HERE / "host_api.cu")
        self.assertIn("passed", self.execute("./a.out"))

    def test_device_code_of_the_user_grows_no_list(self) -> None:
        self.execute(LAYC, HERE / "roads.lay", "--target=cuda", "-o", "roads.cuh")
        self.write(
            "wrong.cpp",
            '#include "roads.cuh"\n'
            "void f(roads::cuda::Lanes::View all) { all[0].cars.push_back(1); roads::Lane lane = all[1]; }",
        )
        errors = self.execute(CLANG, *COMMON_FLAGS, "-fsyntax-only", "wrong.cpp", fails=True)
        self.assertIn("cannot grow or assign a list", errors)
        self.assertIn("cannot copy a list", errors)

    def test_faults_are_noticed(self) -> None:
        self.execute(*SANITIZED, *COMMON_FLAGS, "-x", "c++", HERE / "faults.cu")
        self.execute("./a.out", "none", LAY_EMULATE_THREADS="1")
        for fault, complaint in (
            ("race", "data race"),
            ("host", "SEGV"),
            ("device", "outside device memory"),
            ("end", "outside device memory"),
            ("odd", "misaligned"),
        ):
            self.assertIn(complaint, self.execute("./a.out", fault, fails=True, LAY_EMULATE_THREADS="1"))

    def test_a_bundle_has_no_race_on_real_threads_and_notices_a_wrong_result(self) -> None:
        self.execute(ROOT / "scripts/gpu-bundle", "bundle", EVERYTHING, "--layc", LAYC)
        compiler = " ".join(SANITIZED)
        self.assertIn("ok tests/", self.execute("bundle/run", "emulated", CXX=compiler, LAY_EMULATE_THREADS="1"))
        for expected in self.folder.glob("bundle/tests/*/expected.txt"):
            expected.write_text(expected.read_text().replace("\n490 ", "\n491 "))
        # `true` builds nothing, so the same program runs again.
        self.assertIn("FAILED tests/", self.execute("bundle/run", "emulated", CXX="true", fails=True))
