"""Runs the checks that a .lay file holds in its comments, on every back end.

    //$ run KERNEL n=3      a check: `layc run FILE KERNEL n=3` in the file's folder; {tmp} is a scratch folder
    //> text                the next line of its stdout; numbers compare by value
    //~ 1e-6                a relative tolerance for those numbers
    //! text                it exits with 1, and stderr holds this text in any case
    //| --layout 'A = soa'  every check of the file is repeated with these options
    //^ error: text         `layc check` reports this at the nearest line of code above; also `warning:`
    //^ help: text          that error or warning goes on with this; also `note:`

A file without `//$` is only checked, and must get just the errors and warnings that it lists.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

Options = list[str]

ANNOTATION = re.compile(r"//([$>~!|])(?: (.*))?")
DIAGNOSTIC = re.compile(r"(?:.*:(\d+):\d+: | *)(error|warning|note|help): (.*)")
NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?")
BACKENDS = ["interp", "jit", "cpp", "cuda-emulated"]
# Only on demand, since it takes a cross compiler and qemu.
NEON = ["--backend", "cpp-emulated", "--target", "neon"]
ARM_COMPILER = os.environ.get("ARM_CXX", "aarch64-linux-gnu-g++")
ARM_EMULATOR = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
STRESS = ["--vectorize", "always", "--verify", "--threads", "3"]


@dataclass
class Check:
    line: int
    command: str
    arguments: list[str] = field(default_factory=list)
    stdout: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)
    tolerance: Decimal = Decimal(0)


@dataclass
class Diagnostic:
    line: int
    kind: str
    text: str

    def is_part_of(self, other: "Diagnostic") -> bool:
        return (self.line, self.kind) == (other.line, other.kind) and self.text in other.text


def read_annotations(program: Path) -> tuple[list[Check], list[Options]]:
    """The checks, and the variants other than the file as it stands."""
    checks: list[Check] = []
    variants: list[Options] = []
    for number, line in enumerate(program.read_text("utf-8-sig", errors="replace").split("\n"), 1):
        annotation = ANNOTATION.fullmatch(line.strip())
        if not annotation:
            continue
        match annotation[1], annotation[2] or "":
            case "|", text:
                variants.append(shlex.split(text))
            case "$", text:
                command, *arguments = shlex.split(text)
                checks.append(Check(number, command, arguments))
            case _ if not checks:
                sys.exit(f"{program}:{number}: this expectation comes before any check")
            case ">", text:
                checks[-1].stdout.append(text)
            case "!", text:
                checks[-1].stderr.append(text)
            case "~", text:
                checks[-1].tolerance = Decimal(text)
    return checks, variants


def expected_diagnostics(program: Path) -> Iterator[Diagnostic]:
    code_line = 0
    for number, line in enumerate(program.read_text("utf-8-sig", errors="replace").split("\n"), 1):
        if line.strip().startswith("//^ "):
            kind, text = line.strip().removeprefix("//^ ").split(": ", 1)
            yield Diagnostic(code_line, kind, text)
        else:
            code_line = number


def reported_diagnostics(stderr: str) -> Iterator[Diagnostic]:
    line = 0
    for found in filter(None, map(DIAGNOSTIC.fullmatch, stderr.splitlines())):
        if found[2] in ("error", "warning"):
            line = int(found[1] or 0)
        yield Diagnostic(line, found[2], found[3])


def diagnostics_agree(layc: Path, program: Path) -> bool:
    result = subprocess.run([layc, "check", program.name], cwd=program.parent, capture_output=True, errors="replace")
    expected = list(expected_diagnostics(program))
    unmatched = list(reported_diagnostics(result.stderr))
    faults = []
    for wanted in expected:
        if found := next(filter(wanted.is_part_of, unmatched), None):
            unmatched.remove(found)
        else:
            faults.append(f"{wanted.line}: missing {wanted.kind}: {wanted.text}")
    faults += [f"{one.line}: unexpected {one.kind}: {one.text}"
               for one in unmatched if one.kind in ("error", "warning")]
    if result.returncode != int(any(wanted.kind == "error" for wanted in expected)):
        faults.append(f"1: the exit status is {result.returncode}")
    for fault in faults:
        print(f"{program}:{fault}")
    return not faults


def vector_targets() -> list[str]:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"neon": {"asimd"}, "avx2": {"avx2", "fma"}, "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}}
    return [target for target, needed in needs.items() if needed <= flags]


def ways_to_run(check: Check, variants: list[Options], backends: list[str]) -> Iterator[Options]:
    ways: list[Options] = [[], *variants]
    plain_and_last: list[Options] = [[], *variants[-1:]]
    if check.command != "run":
        yield from ways
        return
    for variant in ways:
        if "interp" in backends:
            yield ["--backend", "interp", *variant]
        if "jit" in backends:
            yield ["--target", "scalar", *variant]
            for target in vector_targets():
                yield ["--target", target, *STRESS, *variant]
    if "jit" in backends:
        yield []
    if "cpp" in backends:
        yield ["--backend", "cpp", *STRESS]
    if "neon" in backends:
        for variant in plain_and_last:
            yield [*NEON, *STRESS, *variant]
    if "cuda" in backends:
        for variant in ways:
            yield ["--backend", "cuda", *variant]
    if "cuda-emulated" in backends:
        # The layouts that the compiler chooses for a GPU, and the last that the file names.
        for variant in plain_and_last:
            yield ["--backend", "cuda-emulated", "--verify", *variant]


def same_word(actual: str, expected: str, tolerance: Decimal) -> bool:
    if not (NUMBER.fullmatch(actual) and NUMBER.fullmatch(expected)):
        return actual == expected
    return abs(Decimal(actual) - Decimal(expected)) <= tolerance * abs(Decimal(expected))


def same_line(actual: str, expected: str, tolerance: Decimal) -> bool:
    words = [re.findall(r",|[^\s,]+", line) for line in (actual, expected)]
    return all(same_word(got, wanted, tolerance) for got, wanted in zip_longest(*words, fillvalue=""))


def complaints(check: Check, result: subprocess.CompletedProcess[str]) -> Iterator[str]:
    status = 1 if check.stderr else 0
    if result.returncode != status:
        yield f"the exit status is {result.returncode}, not {status}; stderr:\n{result.stderr}"
        return
    for text in check.stderr:
        if text.casefold() not in result.stderr.casefold():
            yield f"stderr lacks {text!r}:\n{result.stderr}"
    if check.stderr and not check.stdout:
        return
    for number, (actual, expected) in enumerate(zip_longest(result.stdout.splitlines(), check.stdout), 1):
        if actual is None or expected is None or not same_line(actual, expected, check.tolerance):
            yield f"line {number} of stdout is {actual!r}, not {expected!r}"


def passes(layc: Path, program: Path, backends: list[str], scratch: str) -> bool:
    environment = os.environ | {
        "PATH": f"{Path(__file__).resolve().parent}{os.pathsep}{os.environ['PATH']}",
        "LAY_EMULATOR": ARM_EMULATOR,
        "LAY_TEST_CACHE": scratch,
        # Tests run side by side, and with more threads than there may be cores.
        "OMP_WAIT_POLICY": "passive",
    }
    checks, variants = read_annotations(program)
    if not checks:
        return diagnostics_agree(layc, program)
    passed = True
    for check in checks:
        arguments = [word.replace("{tmp}", scratch) for word in check.arguments]
        for options in ways_to_run(check, variants, backends):
            # The check's own options come last, and so win.
            command = [str(layc), check.command, program.name, *options, *arguments]
            # Nobody runs the emulator for its speed, and optimizing is most of its time.
            environment["CXX"] = "cached-cxx -O0" if "cuda-emulated" in options else "cached-cxx"
            environment["LAY_TEST_CXX"] = ARM_COMPILER if "cpp-emulated" in options else os.environ.get("CXX", "c++")
            result = subprocess.run(
                command, cwd=program.parent, env=environment, capture_output=True, text=True, errors="replace"
            )
            if found := list(complaints(check, result)):
                print(f"{program}:{check.line}: {shlex.join(command)}", *found, sep="\n    ")
                passed = False
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("layc", type=Path)
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--backend", action="append", choices=[*BACKENDS, "neon", "cuda"], help="only this one")
    options = parser.parse_args()
    backends = options.backend or BACKENDS
    with tempfile.TemporaryDirectory() as scratch:
        results = [passes(options.layc.resolve(), program, backends, scratch) for program in options.programs]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
