"""The memory limit counts all that a job takes."""
import gzip
import re
import subprocess
import sys

import numpy as np

from harness import SPACE, TESSEL, CommandTest, main

# A child starts with its parent's peak, so a small process of its own measures the command.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def band_file(n, offsets):
    entries = [f"{i + 1} {i + k + 1} {-1 if k else 8}\n" for i in range(n) for k in offsets if 0 <= i + k < n]
    return f"%%MatrixMarket matrix coordinate real general\n{n} {n} {len(entries)}\n" + "".join(entries)


class Memory(CommandTest):
    def peak(self, *arguments):
        """In MiB, above that of a job of no size."""
        def measured(*words):
            done = subprocess.run([sys.executable, "-c", MEASURE, TESSEL, *map(str, words), "--space", SPACE],
                                  cwd=self.folder, capture_output=True, check=True)
            return int(done.stdout) / 1024
        return measured(*arguments) - measured("sort", self.file("tiny.txt", "1\n"), "-o", "tiny.npy")

    def test_a_limit_below_the_peak_rejects_the_job_and_one_of_twice_that_does_not(self):
        self.file("x.npy", np.random.default_rng(1).normal(size=2_000_000))
        self.file("two.txt", "1\n2\n")
        for job in [
            ["sort", "x.npy"],
            ["sort", "x.npy", "--argsort", "--verify"],
            ["histogram", "x.npy"],
            ["histogram", "x.npy", "--weights", "x.npy"],
            ["histogram", "two.txt", "--bins", 4_000_000],
            ["histogram", "two.txt", "--bins", 2_000_000, "--edges"],
            ["histogram", "two.txt", "--bins", 200_000, "--weights", "two.txt"],
            ["select", "x.npy", "--count", 2_000_000],
            ["solve", self.file("dense.mtx", band_file(1500, (-1000, 0)))],
            ["solve", self.file("band.mtx", band_file(20000, (-2, 0, 50)))],
            ["mandelbrot", "--size", "2000x2000", "--iterations", 2],
        ]:
            with self.subTest(job):
                output = "out.png" if job[0] == "mandelbrot" else "out.txt"
                peak = self.peak(*job, "-o", output)
                job += ["--space", SPACE]
                self.assert_rejected("(TESSEL_MEMORY_MIB)", *job, output=output, TESSEL_MEMORY_MIB=str(int(0.9 * peak)))
                self.tessel(*job, "-o", output, TESSEL_MEMORY_MIB=str(int(2 * peak) + self.held()))

    def held(self):
        """The MiB that the command holds before it reads anything."""
        done = self.tessel("histogram", "absent", "--bins", 2**20, status=2, TESSEL_MEMORY_MIB="1")
        return int(re.search(r"need (\d+) MiB", done.stderr)[1]) - 16

    def test_a_long_tridiagonal_file_stays_sparse(self):
        self.assertLess(self.peak("solve", self.file("a.mtx", band_file(100_000, (-1, 0, 1))), "-o", "x.npy"), 50)
        np.testing.assert_allclose(np.load(self.folder / "x.npy"), np.ones(100_000), rtol=1e-14)

    def test_what_a_small_file_unpacks_to_is_counted(self):
        limit = str(self.held() + 20)
        self.assert_rejected("its content would need", "sort", self.file("in.gz", gzip.compress(b"1\n" * 30_000_000, 1)),
                            TESSEL_MEMORY_MIB=limit)
        self.assert_rejected("a dense solve of 4000 x 4000 would need", "solve", self.file("a.mtx", band_file(4000, (-3000, 0))),
                            TESSEL_MEMORY_MIB=limit)
        self.assert_rejected("'lots' is not a whole number", "sort", "in.gz", TESSEL_MEMORY_MIB="lots")


main()
