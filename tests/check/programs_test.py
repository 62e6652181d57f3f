"""Installs Tessel, builds the project in programs/ with tessel-check-c++, and runs it as a user would.

usage: programs_test.py BUILD_DIR COMPILER [UNITTEST_ARGUMENT]...      BUILD_DIR is Tessel's own
"""

from __future__ import annotations

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
COMPILER = sys.argv.pop(1)
SOURCES = Path(__file__).resolve().parent / "programs"
WORK = BUILD / "tests/check/programs" / Path(COMPILER).name
WRAPPER = WORK / "prefix/bin/tessel-check-c++"
TESSEL = WORK / "prefix/bin/tessel"
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
HAS_MPI = CACHE["TESSEL_BUILD_MPI"] == "ON"
MPIEXEC = [CACHE.get("MPIEXEC_EXECUTABLE", ""), CACHE.get("MPIEXEC_NUMPROC_FLAG", ""), "2"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TESSEL_CHECK_")}
ENVIRONMENT |= dict(pair.split("=", 1) for pair in CACHE.get("TESSEL_MPI_TEST_ENVIRONMENT", "").split(";") if pair)
ENVIRONMENT |= {"OMP_PROC_BIND": "false", "KOKKOS_DISABLE_WARNINGS": "1"}
FAULTS = 66


def run(*command: str | Path, stdin: int = subprocess.DEVNULL, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = ENVIRONMENT | {f"TESSEL_CHECK_{name.upper()}": value for name, value in variables.items()}
    return subprocess.run(command, stdin=stdin, env=environment, cwd=SOURCES, capture_output=True, text=True, timeout=1500)


def setUpModule() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # some programs abort
    cmake = CACHE["CMAKE_COMMAND"]
    for command in (
        [cmake, "--install", BUILD, "--prefix", WORK / "prefix"],
        [cmake, "-S", SOURCES, "-B", WORK, "-G", CACHE["CMAKE_GENERATOR"], f"-DCMAKE_PREFIX_PATH={WORK / 'prefix'}",
         f"-DCMAKE_CXX_COMPILER={WRAPPER}", f"-DCMAKE_CXX_FLAGS=--compiler={COMPILER} -O2",
         f"-DKokkos_DIR={CACHE['Kokkos_DIR']}", "-DCMAKE_CXX_COMPILER_LAUNCHER="],
        [cmake, "--build", WORK, "--parallel", "2", "--clean-first"],
    ):
        done = run(*command)
        assert done.returncode == 0, done.stdout + done.stderr


def line_of(file: str, mark: str) -> str:
    lines = (SOURCES / file).read_text().splitlines()
    return f"{file}:{next(number for number, line in enumerate(lines, 1) if mark in line)}"


class Planted(unittest.TestCase):
    def check_cases(self, program: Path, launcher: list[str]) -> list[str]:
        """Returns their kinds."""
        cases = dict(line.split() for line in run(program).stdout.splitlines())
        for name, kind in cases.items():
            aware = "0" if "without_gpu_aware_mpi" in name else "1"
            with self.subTest(name):
                twin = run(*launcher, program, name, "twin", gpu_aware_mpi=aware)
                self.assertEqual((twin.returncode, twin.stdout.split()[0]), (0, "right"), twin.stderr)
                said = set(re.findall(r"tessel: (?:rank .: )?(\w+ \w+)", twin.stderr))
                self.assertEqual(said, {"no fault"}, twin.stderr)

                faulty = run(*launcher, program, name, "faulty", gpu_aware_mpi=aware)
                self.assertEqual(faulty.returncode, 0 if kind == "note" else FAULTS, faulty.stderr)
                first = re.search(r"^tessel: (?:rank .: )?(\w+).*\n.* at (.*):(\d+)$", faulty.stderr, re.MULTILINE)
                assert first, faulty.stderr
                self.assertEqual(first[1], kind, faulty.stderr)
                self.assertIn("// at fault", Path(first[2]).read_text().splitlines()[int(first[3]) - 1], faulty.stderr)
                self.assertRegex(faulty.stderr, "no fault in" if kind == "note" else ": 1 fault")
                if kind not in ("stale_copy", "hang", "divergent_barrier", "race"):
                    self.assertIn("right", faulty.stdout)
        return list(cases.values())

    def test_each_fault_is_found_at_its_line_and_its_twin_is_silent(self) -> None:
        kinds = self.check_cases(WORK / "planted", [])
        for kind in ("wrong_space", "missing_fence", "stale_copy"):
            self.assertGreaterEqual(kinds.count(kind), 9)

    @unittest.skipUnless(HAS_MPI, "no MPI")
    def test_so_is_each_in_a_buffer_of_mpi(self) -> None:
        kinds = self.check_cases(WORK / "planted-mpi", MPIEXEC)
        self.assertEqual(set(kinds), {"wrong_space", "missing_fence", "stale_copy"})

    def test_a_report_names_the_element_and_the_queued_work(self) -> None:
        report = run(WORK / "planted", "host_reads_shared_view", "faulty").stderr
        self.assertIn("tessel: missing_fence, at x(9)\n", report)
        self.assertRegex(report, r'kernel "count" may still be writing it, queued at .*planted.hpp:\d+\n +called from')

    def test_later_launches_are_sampled_unless_all_are_asked_for(self) -> None:
        case = (WORK / "planted", "late_launch_reads_host_view", "twin")
        self.assertRegex(run(*case).stderr, r"Races were sought in [3-9] of 16 launches")
        self.assertNotIn("Races were sought", run(*case, every_launch="1").stderr)

    def test_a_note_is_a_fault_if_the_user_asks(self) -> None:
        self.assertEqual(run(WORK / "planted", "flag_is_set_by_all", "faulty", strict="1").returncode, FAULTS)


class WithFiles(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "a file"


class Alone(WithFiles):
    def test_a_test_program_with_a_shared_library_and_tessel_passes(self) -> None:
        done = run(CACHE["CMAKE_CTEST_COMMAND"], "--test-dir", WORK, "--verbose")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"PASSED  \] 7 tests(.|\n)*tessel: no fault in")

    def test_a_program_keeps_its_output_and_status_and_is_told_what_was_not_seen(self) -> None:
        done = run(WORK / "relax", "fail")
        self.assertEqual((done.returncode, done.stdout), (3, "done\n"))
        self.assertRegex(done.stderr, r"no fault in 2 kernels.*\n.*#ifdef KOKKOS_ENABLE_CUDA.* not seen")

    def test_a_run_with_no_kernel_says_so(self) -> None:
        done = run(WORK / "relax", "idle")
        self.assertEqual((done.returncode, done.stderr), (0, "tessel: no kernel ran on the simulated GPU, so none was checked.\n"))

    def test_findings_with_one_cause_are_one_fault(self) -> None:
        done = run(WORK / "relax", "race")
        self.assertEqual((done.returncode, done.stdout), (FAULTS, "done\n"))
        self.assertEqual(re.findall(r"^tessel: (\w+ \w+)", done.stderr, re.MULTILINE), ["race in", "1 fault"])
        self.assertEqual(set(re.findall(r"(?:, at|Likewise for) (\w)", done.stderr)), set("uvw"))

    def test_a_helper_is_shown_with_its_caller(self) -> None:
        helper, caller = line_of("relax.cpp", "// the helper"), line_of("relax.cpp", "// the other caller")
        self.assertRegex(run(WORK / "relax", "helper").stderr, f"{helper}\n    called from .*{caller}\n")

    def test_findings_outlast_an_abort(self) -> None:
        self.assertRegex(run(WORK / "relax", "race", "abort").stderr, r'(?s)race in kernel "smooth".*a kernel gives up')
        self.assertEqual(run(WORK / "relax", "abort").returncode, -6)

    def test_suppressions_match_by_kind_kernel_and_line(self) -> None:
        caller = line_of("relax.cpp", "// the other caller")
        for line, status in {
            f'race "least" {caller}': 0, "* le*t relax.cpp  # a comment": 0, 'race "*" programs/relax.cpp:*': 0,
            'hang "least" *': FAULTS, 'race "smooth" *': FAULTS, "race * relax.cpp:1": FAULTS, "race * lax.cpp": FAULTS,
        }.items():
            self.file.write_bytes(f"\ufeff# known\r\n\r\n{line}\r\n".encode())
            done = run(WORK / "relax", "helper", suppressions=str(self.file))
            self.assertEqual((done.returncode, "suppressed" in done.stderr), (status, status == 0), line)

    def test_a_fault_that_ends_the_program_cannot_be_suppressed(self) -> None:
        self.file.write_text("* * *")
        done = run(WORK / "planted", "barrier_in_team_thread_range", "faulty", suppressions=str(self.file))
        self.assertEqual((done.returncode, done.stderr.split()[1]), (FAULTS, "divergent_barrier"))

    def test_bad_settings_are_named_before_the_program_starts(self) -> None:
        def refusal(**variables: str) -> str:
            done = run(WORK / "relax", **variables)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            return done.stderr

        self.assertIn('TESSEL_CHECK_SEED is "x"', refusal(seed="x"))
        self.assertIn("must be one of V100", refusal(device="H1OO"))
        self.assertIn("cannot read the suppressions", refusal(suppressions=str(self.file)))
        for content, cause in {b"\nrcae * *": 'line 2: the kind is "rcae"', b"race two words *": "three fields",
                               "race * *".encode("utf-16"): "UTF-16", "race “a” *".encode(): "curly"}.items():
            self.file.write_bytes(content)
            self.assertIn(cause, refusal(suppressions=str(self.file)))


class Wrapper(WithFiles):
    def test_one_command_builds_a_program_with_no_kokkos_which_then_says_nothing(self) -> None:
        source = self.file.with_suffix(".cpp")
        source.write_text("int main(int count, char**) { return count + 6; }")
        built = run(WRAPPER, f"--compiler={COMPILER}", source, "-o", self.file)
        self.assertEqual((built.returncode, built.stderr), (0, ""))
        done = run(self.file)
        self.assertEqual((done.returncode, done.stderr), (7, ""))

    def test_it_answers_as_its_compiler_and_refuses_what_cannot_work(self) -> None:
        self.assertEqual(run(WRAPPER, f"--compiler={COMPILER}", "--version").stdout, run(COMPILER, "--version").stdout)
        self.assertIn("cannot be combined", run(WRAPPER, "-fsanitize=address", "-c", "relax.cpp").stderr)
        self.assertIn("no compiler named", run(WRAPPER, "--compiler=none++", "-c", "relax.cpp").stderr)


@unittest.skipUnless(CACHE["TESSEL_BUILD_APPS"] == "ON", "no command")
class Seeds(WithFiles):
    def test_a_clean_program_prints_once(self) -> None:
        done = run(TESSEL, "check", "--", WORK / "relax")
        self.assertEqual((done.returncode, done.stdout), (0, "done\n"))
        self.assertIn("no fault in 2 kernels, with seeds 1 to 4", done.stderr)

    def test_the_first_kernel_that_differs_is_named_with_its_view(self) -> None:
        self.file.write_text("atomics")
        with self.file.open() as habits:
            done = run(TESSEL, "check", "--", WORK / "relax", "-", stdin=habits.fileno())
        self.assertEqual(done.returncode, FAULTS)
        self.assertEqual(re.findall(r"^\w+ in kernel .*", done.stderr, re.MULTILINE), ['unrepeatable in kernel "add up", at total'])
        self.assertRegex(done.stderr, "launched at .*relax.cpp")

    def test_one_finding_does_not_cancel_the_other_seeds(self) -> None:
        done = run(TESSEL, "check", "--", WORK / "relax", "race", "small-teams")
        self.assertRegex(done.stderr, r'(?s)race in kernel "smooth".*SEED=1.*race in kernel "by team".*SEED=3')

    def test_written_suppressions_silence_the_next_run_and_keep_the_old_ones(self) -> None:
        self.file.write_text("hang * *")
        command = ("--", WORK / "relax", "race", "atomics")
        self.assertEqual(run(TESSEL, "check", "--write-suppressions", self.file, *command).returncode, FAULTS)
        self.assertRegex(self.file.read_text(), r'(?s)\Ahang \* \*\nrace "smooth" relax.cpp:\d+\n.*unrepeatable "scale" \*')
        again = run(TESSEL, "check", "--suppressions", self.file, *command)
        self.assertEqual(again.returncode, 0, again.stderr)

    def test_sarif_has_a_result_for_each_cause(self) -> None:
        run(TESSEL, "check", "--seeds", "1", "--sarif", self.file, "--", WORK / "relax", "helper")
        log = json.loads(self.file.read_text())
        (result,) = log["runs"][0]["results"]
        self.assertEqual((log["version"], result["ruleId"], result["level"]), ("2.1.0", "race", "error"))
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(f"{place['artifactLocation']['uri']}:{place['region']['startLine']}", line_of("relax.cpp", "// the helper"))

    def test_what_was_not_checked_or_has_failed_does_not_pass(self) -> None:
        for command, status, words in (
            (["true"], FAULTS, "tessel-check-c++ has built"), ([WORK / "relax", "idle"], FAULTS, "No kernel ran"),
            ([WORK / "relax", "fail"], 1, "ended with status 3"), ([WORK / "absent"], 2, "cannot run"),
        ):
            done = run(TESSEL, "check", "--", *command)
            self.assertEqual((done.returncode, words in done.stderr), (status, True), done.stderr)

    @unittest.skipUnless(HAS_MPI, "no MPI")
    def test_ranks_are_compared_each_with_itself_and_say_a_fault_once(self) -> None:
        command = (TESSEL, "check", "--seeds", "2", "--", *MPIEXEC, WORK / "planted-mpi", "send_before_the_pack_has_ended")
        self.assertEqual(run(*command, "twin").returncode, 0)
        self.assertEqual(run(*command, "faulty").stderr.count("missing_fence, at sent"), 1)


if __name__ == "__main__":
    unittest.main()
