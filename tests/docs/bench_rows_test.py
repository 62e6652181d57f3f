"""Checks that the benchmarks time every public call.

A call with a profiling region must open it while Tessel's side of some row is timed, as `tessel-bench --calls` shows.
One that runs within a kernel has no region, and those across ranks have a program of their own; they must be called in
the benchmarks' sources.

usage: bench_rows_test.py ROOT TESSEL_BENCH
"""

import re
import subprocess
import sys
from pathlib import Path

from api_test import declared_in

LEAST_CALLS = 100
# tessel-bench-check times the first. The others take no time to speak of.
NOT_ROWS = {"check", "rounded_product", "tridiagonal_workspace", "philox"}


def regions_in(text: str) -> set[str]:
    return set(re.findall(r'ProfilingRegion region\("tessel::([\w:]+)"', text))


def kernel_functions_in(header: Path) -> set[str]:
    names = re.findall(r"^TESSEL_FUNCTION [^(]*?(\w+)\(", header.read_text(), re.MULTILINE)
    return {name for name in declared_in(header) if name.split("::")[-1] in names and "::" in name} | {
        f"tessel::{name}" for name in names if header.name in ("math.hpp", "random.hpp") and name not in NOT_ROWS
    }


def spelling(call: str) -> str:
    """A member's call has only its own name, and a constructor is followed by its variable's."""
    if call == "mpi::Halo":
        return r"mpi::Halo\b"
    return rf"halo\.{call.split('::')[-1]}\(" if call.startswith("mpi::Halo::") else rf"\b{call}\("


def main(root: Path, bench: str) -> int:
    folder = root / "lib/include/tessel"
    headers = [*folder.glob("*.hpp"), *folder.glob("mpi/*.hpp")]
    listing = subprocess.run([bench, "--calls", "--scale", "0.001"], check=True, capture_output=True, text=True).stdout
    timed = set(re.findall(r"^tessel::(\S+)\t", listing, re.MULTILINE))
    if "\tsparse\t" not in listing:  # a build without Kokkos Kernels
        headers = [header for header in headers if header.name not in ("sparse.hpp", "block_jacobi.hpp")]
    regions = set().union(*(regions_in(header.read_text()) for header in headers)) - NOT_ROWS
    in_sources = {call for call in regions if call.startswith("mpi::")}.union(*map(kernel_functions_in, headers))
    sources = "".join(path.read_text() for path in (root / "apps/bench").rglob("*.?pp"))
    missing = (regions - in_sources - timed) | {call for call in in_sources if not re.search(spelling(call), sources)}
    for call in sorted(missing):
        print(f"no row times {call}")
    print(f"{len(regions | in_sources)} public calls")
    return 0 if not missing and len(regions | in_sources) >= LEAST_CALLS else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
