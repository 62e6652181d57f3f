"""The command on the photographs and matrices under TESSEL_TEST_DATA, on one space."""
import os
import pathlib
import sys

import numpy as np
from PIL import Image

from harness import SPACE, CommandTest, main

if not os.environ.get("TESSEL_TEST_DATA"):
    print("skipped: TESSEL_TEST_DATA is not set")
    sys.exit()
DATA = pathlib.Path(os.environ["TESSEL_TEST_DATA"]).resolve()

# LAPACK's first zero pivot in the two singular matrices.
ZERO_PIVOTS = {"GD97_b": 47, "rza": 3}
BANDED = {"olm500", "olm1000", "watt_2", "young1c"}
LARGEST_ON_REFERENCE = 600


def read_coordinate_file(path):
    lines = path.read_text().splitlines()
    field, symmetry = lines[0].lower().split()[3:]
    size, *entries = [line.split() for line in lines if line.strip() and not line.startswith("%")]
    a = np.zeros((int(size[0]), int(size[1])), complex if field == "complex" else float)
    for row, col, *value in entries:
        a[int(row) - 1, int(col) - 1] += complex(*map(float, value)) if field == "complex" else float(value[0]) if value else 1
    return a + {"general": 0, "symmetric": 1, "skew-symmetric": -1}[symmetry] * np.tril(a, -1).T


class RealData(CommandTest):
    def files(self, pattern):
        paths = sorted(DATA.glob(pattern))
        self.assertTrue(paths, f"{DATA} has no {pattern}")
        return paths

    def test_histograms_of_photographs(self):
        for path in self.files("images/*.png"):
            with Image.open(path) as image:
                pixels = np.atleast_3d(np.asarray(image))
            for channel in range(pixels.shape[2]):
                with self.subTest(path=path.name, channel=channel):
                    self.assert_same(self.result("histogram", path, "--channel", channel),
                                     np.bincount(pixels[..., channel].ravel(), minlength=256))
            for bins in (37, 4096):
                with self.subTest(path=path.name, bins=bins):
                    self.assert_same(self.result("histogram", path, "--bins", bins),
                                     np.histogram(pixels[..., 0].astype(float), bins)[0])

    def test_solves(self):
        for path in self.files("matrices/*.mtx"):
            a = read_coordinate_file(path)
            with self.subTest(path=path.name):
                if path.stem in ZERO_PIVOTS:
                    self.assert_rejected(f"pivot {ZERO_PIVOTS[path.stem]} of", "solve", path, "--space", SPACE, status=1)
                elif SPACE != "Reference" or len(a) <= LARGEST_ON_REFERENCE:
                    self.check_solution(path, a)

    def check_solution(self, path, a):
        done = self.tessel("solve", path, "--space", SPACE, "--verify")
        x = np.array([complex(word) for word in done.stdout.split()])
        b = a.sum(axis=1)
        error = abs(b - a @ x).max() / (abs(a).sum(axis=1).max() * abs(x).max() + abs(b).max())
        self.assertLess(error, 1e-14)
        self.assertEqual("banded" in done.stderr, path.stem in BANDED)
        self.assertLess(float(done.stderr.split()[-1]), 1e-14)


main()
