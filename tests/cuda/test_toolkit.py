"""What NVIDIA's compilers make of generated code. None of this needs a GPU."""

import ctypes
import os
import re
import shutil
import unittest

from headers import EVERYTHING, HERE, write_for_host_api
from workshop import BUILD, CMAKE, COMMON_FLAGS, LAYC, ROOT, Workshop

NVCC = os.environ["NVCC"]
COMPILE = [NVCC, *COMMON_FLAGS, "-Werror=all-warnings"]
EXAMPLES = sorted(ROOT.glob("examples/*/*.lay"))


def has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


class Toolkit(Workshop):
    def test_examples_compile_without_spills(self) -> None:
        self.assertTrue(EXAMPLES)
        for example in EXAMPLES:
            self.execute(LAYC, example, "--emit=cuda", "-o", "kernels.cu")
            for gpu in ("sm_75", "sm_90"):
                log = self.execute(*COMPILE, f"-arch={gpu}", "-Xptxas=-v", "-cubin", "kernels.cu")
                self.assertEqual(set(re.findall(r"(\d+) bytes spill", log)), {"0"}, f"{example} for {gpu}")
                self.assertIn(f".target {gpu}", self.execute(LAYC, example, "--emit=ptx", f"--gpu={gpu}"))

    def test_nvrtc_takes_every_kind_of_operation(self) -> None:
        for name in ("parallel/lane_arithmetic", "placement/shared_places", "storage/floats"):
            self.assertIn(".entry", self.execute(LAYC, ROOT / f"tests/language/{name}.lay", "--emit=ptx"))

    def test_exact_arithmetic_is_never_fused(self) -> None:
        self.write("k.lay", "kernel k(x: mut f32[]) { parallel for v in x { v = v * v + sqrt(v) / 3; } }")
        instructions = set(re.findall(r"\b(\w+(?:\.\w+)*)\.f32\b", self.execute(LAYC, "k.lay", "--emit=ptx")))
        self.assertEqual({name for name in instructions if not name.startswith(("ld", "st", "mov", "reg"))},
                         {"add.rn", "mul.rn", "div.rn", "sqrt.rn"})

    def test_the_host_api_compiles(self) -> None:
        write_for_host_api(self)
        self.execute(*COMPILE, "-arch=sm_90", "-c", HERE / "host_api.cu")

    def test_an_instrumented_header_compiles(self) -> None:
        self.execute(LAYC, HERE / "lamps.lay", "--target=cuda", "--instrument", "-o", "lamps.cu")
        self.execute(*COMPILE, "-arch=sm_90", "-c", "lamps.cu")

    def test_cmake_builds_the_example(self) -> None:
        self.execute(CMAKE, "--install", BUILD, "--prefix", self.folder / "prefix")
        self.execute(CMAKE, "-G", "Ninja", "-S", ROOT / "examples", "-B", "build", "-DLAY_EXAMPLES_CUDA=ON",
                     f"-DCMAKE_PREFIX_PATH={self.folder}/prefix", f"-DCMAKE_CUDA_COMPILER={NVCC}")
        self.execute(CMAKE, "--build", "build", "--target", "nbody_cuda")
        self.assertIn("error: the GPU failed", self.execute("build/nbody_cuda", fails=True, CUDA_VISIBLE_DEVICES=""))

    def test_the_driver_is_called_as_its_header_declares(self) -> None:
        shutil.copy(EVERYTHING, self.folder)
        self.execute(LAYC, EVERYTHING.name, "--emit=cuda", "-o", "kernels.cu")
        # Plain C++, but only nvcc knows where the toolkit's headers are.
        self.execute(NVCC, *COMMON_FLAGS, "-shared", "-Xcompiler=-fPIC", "-cudart=none",
                     "-x", "c++", "kernels.cu", HERE / "fake_driver.cu", "-o", "libcuda.so.1")
        command = (LAYC, "run", EVERYTHING.name, "n=300", "--backend=cuda")
        path = f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        self.assertEqual(self.execute(*command, LD_LIBRARY_PATH=path), "490 44850 44850 100 300\n")
        for call, message in (
            ("cuInit", "layc: error: no CUDA device can be used: no device\n"),
            ("cuMemAllocAsync", "error: there is not enough memory for 'items'"),
            ("cuLaunchKernel", "error: the GPU failed in cuLaunchKernel: a fault"),
        ):
            self.assertIn(message, self.execute(*command, fails=True, LD_LIBRARY_PATH=path, FAILING_CALL=call))

    @unittest.skipIf(has_driver(), "a driver is installed")
    def test_a_missing_driver_takes_one_line(self) -> None:
        output = self.execute(LAYC, "run", EVERYTHING, "n=1", "--backend=cuda", fails=True)
        self.assertRegex(output, r"\Alayc: error: no NVIDIA driver is installed .*\n\Z")
