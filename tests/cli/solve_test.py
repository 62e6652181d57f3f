"""The solve subcommand against NumPy, on one space."""
import re

import numpy as np

from harness import SPACE, CommandTest, main


class Solve(CommandTest):
    def test_right_hand_sides(self):
        self.file("a.npy", np.array([[0, 5], [-4, 0]]))
        self.assertEqual(self.tessel("solve", "a.npy").stdout, "1\n1\n")
        self.assert_same(self.result("solve", "a.npy", self.file("b.npy", np.array([15, -8]))), [2.0, 3.0])
        done = self.tessel("solve", "a.npy", self.file("b.npy", np.array([[15, 5], [-8, 4]])))
        self.assertEqual((done.stdout, done.stderr), ("2 -1\n3 1\n", "condition estimate 1.2; backward error 0\n"))

    def test_complex_numbers(self):
        self.file("a.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 2 0\n2 1 0 4\n")
        self.assertEqual(self.tessel("solve", "a.mtx", self.file("b.npy", np.array([2, -8]))).stdout, "0+2j\n1+0.5j\n")
        random = np.random.default_rng(1)
        a, b = random.normal(size=(2, 7, 7)) + 1j * random.normal(size=(2, 7, 7))
        for stored in (a, np.asfortranarray(a).astype(">c8"), a.real):
            x = self.result("solve", self.file("a.npy", stored), self.file("b.npy", b))
            np.testing.assert_allclose(x, np.linalg.solve(stored.astype(complex), b), rtol=1e-11)

    def test_bands_are_noticed(self):
        full = np.random.default_rng(2).normal(size=(30, 30))
        for lower, upper, remark in [(1, 1, "tridiagonal; "), (2, 5, "banded, with widths 2 and 5; "), (6, 3, "")]:
            for a in (full, full + 1j * full.T):
                self.file("a.npy", np.triu(np.tril(a, upper), -lower))
                np.testing.assert_allclose(self.result("solve", "a.npy"), 1, rtol=1e-9)
                self.assertTrue(self.tessel("solve", "a.npy").stderr.startswith(remark + "condition estimate"))

    def test_failures(self):
        banded = np.eye(20) + np.eye(20, k=2)
        self.assert_rejected("not finite", "solve", self.file("a.npy", banded), self.file("b.npy", np.full(20, np.nan)), status=1)
        self.assert_rejected("pivot 2 of 2", "solve", self.file("a.npy", np.ones((2, 2))), status=1)
        self.assert_rejected("not finite", "solve", self.file("a.npy", np.eye(1)), self.file("b.npy", np.array([np.inf])), status=1)
        self.assert_rejected("b.npy: B must", "solve", "a.npy", self.file("b.npy", np.ones(3)))
        self.assert_rejected("shape is 2 x 3", "solve", self.file("a.npy", np.ones((2, 3))))

    def condition(self, a):
        done = self.tessel("solve", self.file("a.npy", a), "--space", SPACE, "--verify")
        return float(re.search(r"condition estimate (\S+);", done.stderr)[1])

    def test_the_condition_is_that_of_the_scaled_matrix(self):
        random = np.random.default_rng(3)
        full = random.normal(size=(40, 40))
        for lower, upper in [(1, 1), (2, 5), (39, 39)]:
            for a in (full, full + 1j * full.T):
                a = np.triu(np.tril(a, upper), -lower) * 10.0 ** random.integers(-100, 100, (40, 1))
                scaled = a
                for axis in (1, 0):
                    size = np.maximum(abs(scaled.real), abs(scaled.imag)).max(axis, keepdims=True)
                    scaled = scaled / 2.0 ** np.floor(np.log2(size))
                with self.subTest(lower=lower, upper=upper, type=a.dtype):
                    ratio = self.condition(a) / abs(np.linalg.cond(scaled, 1))
                    self.assertTrue(0.33 < ratio < 1.06, ratio)  # it is printed with two digits

    def test_singular_to_working_precision(self):
        message = "singular to working precision"
        self.assert_rejected(message, "solve", self.file("a.csv", "1,2,3\n4,5,6\n7,8,9\n"), self.file("b.txt", "1\n0\n0\n"),
                            "--space", SPACE, status=1)
        hilbert = 1 / (np.arange(14)[:, None] + np.arange(14) + 1)
        growing = np.eye(80) - 2 * np.eye(80, k=1)  # its pivots are all 1, and its inverse reaches 2^79
        for a in (hilbert, growing, growing * 1j, growing - np.eye(80, k=3), (growing - np.eye(80, k=3)).T):
            self.assert_rejected(message, "solve", self.file("a.npy", a), "--space", SPACE, status=1)
        self.assertGreater(self.condition(hilbert[:10, :10]), 1e12)

    def test_rows_of_unlike_sizes_do_not_mislead_the_pivoting(self):
        for a in ([[1, 1e20], [1, 1]], [[1, 1e20, 1e20], [1, 1, 0], [1, 0, 1]]):
            x = self.result("solve", self.file("a.npy", np.array(a)), self.file("b.npy", np.sum(a, axis=1)))
            np.testing.assert_allclose(x, 1, rtol=1e-14)
        self.assertIn("solved with scaled rows", self.tessel("solve", "a.npy", "b.npy").stderr)


main()
