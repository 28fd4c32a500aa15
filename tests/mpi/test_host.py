"""Programs that include a header written with --mpi."""

import os
import unittest
from pathlib import Path

from ranks import MPIRUN, RankTest
from workshop import BUILD, CLANG, COMMON_FLAGS, GCC, LAYC

HERE = Path(__file__).resolve().parent
MPI_FLAGS = os.environ["MPI_FLAGS"].split(":")
MPI_INCLUDES = [flag for flag in MPI_FLAGS if flag.startswith("-isystem")]
STRICT = ["-Wall", "-Wextra", "-Werror", "-DLAY_SHOW_WARNINGS"]


class Host(RankTest):
    def on_ranks(self, ranks: int, *command: str | Path) -> str:
        return self.output(self.start(*MPIRUN, "-n", str(ranks), "-x", "OMP_NUM_THREADS=1", *command))

    def test_messages_errors_and_elements(self) -> None:
        self.execute(LAYC, HERE / "grids.lay", "--mpi", "--ghost=1", "--target=scalar", "-o", "grids.hpp")
        self.execute(GCC, *COMMON_FLAGS, *STRICT, "-fsanitize=address", HERE / "host.cpp", *MPI_FLAGS)
        # MPI itself frees little.
        self.assertEqual(self.on_ranks(8, "-x", "ASAN_OPTIONS=detect_leaks=0", "./a.out"), "passed\n")

    def test_the_runtime_stands_alone(self) -> None:
        self.write("alone.cpp", "#include <lay/mpi.hpp>")
        self.assertEqual(self.execute(CLANG, *COMMON_FLAGS, *STRICT, *MPI_INCLUDES, "-fsyntax-only", "alone.cpp"), "")

    def test_device_arrays_through_the_host(self) -> None:
        self.execute(LAYC, HERE / "grids.lay", "--mpi", "--target=cuda", "-o", "grids.cuh")
        self.execute(GCC, *COMMON_FLAGS, "-x", "c++", HERE / "device.cu", "-x", "none", *MPI_FLAGS)
        self.assertEqual(self.on_ranks(2, "./a.out"), "passed\n" * 2)

    @unittest.skipUnless(Path(os.environ["NVCC"]).is_file(), "there is no nvcc")
    def test_nvcc_compiles_device_arrays(self) -> None:
        self.execute(LAYC, HERE / "grids.lay", "--mpi", "--target=cuda", "-o", "grids.cuh")
        includes = [flag.replace("-isystem", "-I") for flag in MPI_INCLUDES]
        self.execute(os.environ["NVCC"], *COMMON_FLAGS, *includes, "-arch=sm_90", "-c", HERE / "device.cu")

    def test_the_examples_do_not_depend_on_the_ranks(self) -> None:
        for name in ("heat", "stars"):
            program = Path(BUILD, "examples", f"cluster_{name}")
            self.assertEqual(self.on_ranks(4, program), self.on_ranks(1, program))
        self.assertEqual(
            self.on_ranks(3, Path(BUILD, "examples", "cluster_drift")), "3072 particles have made 15360 hops\n"
        )


if __name__ == "__main__":
    unittest.main()
