"""Checks the layout that docs/architecture.md describes: includes point down, and each folder keeps to its job.

usage: layers_test.py ROOT
"""

from __future__ import annotations

import graphlib
import re
import sys
import unittest
from pathlib import Path

ROOT = Path(sys.argv.pop(1)).resolve()
HEADERS = ROOT / "lib/include/tessel"
DETAIL = HEADERS / "detail"
SOURCES = ROOT / "lib/src"

BASE = ["core", "backend", "team"]  # from the bottom; every other folder is a family
GPU_WORDS = re.compile(r"__CUDA|__HIP|__NVCC|__SYCL|KOKKOS_ENABLE_(CUDA|HIP|SYCL)|Kokkos::(Experimental::)?(Cuda|HIP)")


def files_in(folder: Path) -> dict[Path, str]:
    return {path: path.read_text() for path in sorted(folder.rglob("*.[ch]pp"))}


def without_comments(text: str) -> str:
    return re.sub(r"//.*", "", text)


def folder_of(path: Path) -> str | None:
    """None for a public header."""
    for top in (DETAIL, SOURCES):
        if path.is_relative_to(top):
            return path.relative_to(top).parts[0]
    return None


def height(folder: str | None) -> int:
    return len(BASE) + 1 if folder is None else BASE.index(folder) if folder in BASE else len(BASE)


def included_by(text: str) -> list[Path]:
    headers = [HEADERS / name for name in re.findall(r"^#include <tessel/(.+?)>", text, re.MULTILINE)]
    return headers + [SOURCES / name for name in re.findall(r'^#include "(.+?)"', text, re.MULTILINE)]


LIBRARY = files_in(ROOT / "lib")
INCLUDES = [(path, target) for path, text in LIBRARY.items() for target in included_by(text)]


class Layers(unittest.TestCase):
    def test_the_library_is_found(self) -> None:
        self.assertGreater(len(LIBRARY), 250)
        self.assertGreater(len(INCLUDES), 500)
        self.assertEqual([pair for pair in INCLUDES if pair[1] not in LIBRARY], [])

    def test_includes_point_down(self) -> None:
        def may_point_up(path: Path, target: Path) -> bool:
            implements_it = path.is_relative_to(SOURCES) and folder_of(target) is None
            is_its_backend = (path, target) == (DETAIL / "reference/traits.hpp", HEADERS / "check/reference.hpp")
            return implements_it or is_its_backend

        upward = [(p, t) for p, t in INCLUDES if height(folder_of(t)) > height(folder_of(p)) and not may_point_up(p, t)]
        self.assertEqual(upward, [])

    def test_no_two_families_depend_on_each_other(self) -> None:
        order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for path, target in INCLUDES:
            user, used = folder_of(path), folder_of(target)
            if user and used and user != used:
                order.add(user, used)
        try:
            order.prepare()
        except graphlib.CycleError as error:
            self.fail(f"these folders include each other: {error.args[1]}")

    def test_compiled_sources_reach_no_kokkos_header(self) -> None:
        reached = set(files_in(SOURCES))
        while more := {target for path, target in INCLUDES if path in reached} - reached:
            reached |= more
        self.assertEqual([path for path in reached if "#include <Kokkos" in LIBRARY[path]], [])

    def test_only_the_backend_names_a_gpu(self) -> None:
        naming = {path for path, text in LIBRARY.items() if GPU_WORDS.search(without_comments(text))}
        self.assertEqual({path for path in naming if folder_of(path) != "backend"}, {DETAIL / "core/compiler.hpp"})

    def test_a_family_has_its_own_namespace(self) -> None:
        for path, text in LIBRARY.items():
            # Reference specialises traits of Kokkos and of the backend, and the checker defines public and C functions.
            if height(family := folder_of(path)) == len(BASE) and family not in ("reference", "check"):
                for inner in re.findall(r"^namespace (?:tessel::)?detail(?:::(\w+))?", text, re.MULTILINE):
                    self.assertEqual(inner, family, path)

    def test_public_and_private_definitions_stay_apart(self) -> None:
        for path, text in files_in(HEADERS).items():
            wrong = r"(?:tessel::)?detail[\w:]*" if folder_of(path) is None else r"tessel(?:::mpi)?"
            for block in re.findall(rf"^namespace {wrong} {{(.*?)^(?:}}|namespace)", text, re.MULTILINE | re.DOTALL):
                self.assertNotRegex(without_comments(block), r"[{(=]", f"{path} may only declare classes there")

    def test_paths_in_strings_exist(self) -> None:
        plumbing = re.findall(r'"((?:include/tessel|tessel/detail|lib/src)/[^"]*)"', LIBRARY[SOURCES / "check/findings.cpp"])
        self.assertGreater(len(plumbing), 5)
        for part in plumbing:
            self.assertTrue(any(part in path.as_posix() for path in LIBRARY), part)
        highway = {path: re.findall(r'HWY_TARGET_INCLUDE "(.+)"', text) for path, text in LIBRARY.items()}
        dispatched = {path: [path.relative_to(SOURCES).as_posix()] for path in SOURCES.rglob("*_highway.cpp")}
        self.assertEqual({path: found for path, found in highway.items() if found}, dispatched)

    def test_files_that_comments_and_the_architecture_name_exist(self) -> None:
        known = [path.as_posix() for top in ("lib", "apps", "tests") for path in files_in(ROOT / top)]
        prose = {path: " ".join(re.findall(r"//.*", text)) for path, text in LIBRARY.items()}
        prose |= {path: path.read_text() for path in [ROOT / "docs/architecture.md"]}
        for path, text in prose.items():
            for name in re.findall(r"(?<![\w*/.])(?:\.\./)?([a-z][a-z_0-9/]*\.[ch]pp)", text):
                self.assertTrue(any(file.endswith("/" + name) for file in known), f"{path} names {name}")


if __name__ == "__main__":
    unittest.main()
