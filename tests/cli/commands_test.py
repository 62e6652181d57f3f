"""Each subcommand against NumPy, and its usage errors."""
import subprocess

import numpy as np
from PIL import Image

from harness import TESSEL, CommandTest, main


class Doctor(CommandTest):
    def test_refuses_a_device_that_it_cannot_stand_for(self):
        self.assertIn("one of V100, T4, A100", self.tessel("doctor", "--device", "A1000", status=2).stderr)
        self.assertIn("only --space Reference",
                      self.tessel("doctor", "--space", "Serial", "--device", "T4", status=2).stderr)


class Sort(CommandTest):
    def test_keeps_each_element_type(self):
        for code in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split():
            keys = np.random.default_rng(1).integers(-120, 120, (30, 7)).astype(code)
            self.assert_same(self.result("sort", self.file("in.npy", keys)), np.sort(keys, axis=None))
            self.assert_same(self.result("sort", "in.npy", "--argsort"), np.argsort(keys, axis=None, kind="stable"))
            self.assert_same(self.result("sort", "in.npy", "--descending"), np.sort(keys, axis=None)[::-1])

    def test_text_is_exact(self):
        self.assertEqual(self.tessel("sort", self.file("in.npy", np.array([2**64 - 1, 3], "u8"))).stdout,
                         "3\n18446744073709551615\n")
        self.assertEqual(self.tessel("sort", self.file("in.npy", np.array([np.nan, 0.1, -np.inf], "f4"))).stdout,
                         "-inf\n0.1\nnan\n")

    def test_output_may_replace_the_input(self):
        self.tessel("sort", self.file("in.npy", np.array([2.0, 1.0])), "-o", "in.npy", "--verify", "--space", "reference")
        self.assert_same(np.load(self.folder / "in.npy"), [1.0, 2.0])

    def test_output_follows_links_and_appends_to_a_log(self):
        (self.folder / "link.txt").symlink_to("target.txt")
        self.tessel("sort", self.file("in.npy", np.array([2, 1])), "-o", "link.txt")
        self.assertEqual((self.folder / "target.txt").read_text(), "1\n2\n")
        with open(self.folder / "target.txt", "a") as log:
            subprocess.run([TESSEL, "sort", self.folder / "in.npy", "-o", "/dev/stdout"], stdout=log, check=True)
        self.assertEqual((self.folder / "target.txt").read_text(), "1\n2\n1\n2\n")


class Histogram(CommandTest):
    def test_range_is_read_exactly(self):
        # Each of these lands on a neighbour if it is rounded to long double first.
        self.file("in.npy", np.array([0.105441, 0.111061]))
        self.assert_same(self.result("histogram", "in.npy", "--bins", 1, "--range", "0.105441", "0.111061"), [2])
        self.assert_refused("--range", "histogram", "in.npy", "--range", "", 3)

    def test_equals_numpy(self):
        samples = np.random.default_rng(2).normal(size=5000).round(2)
        self.file("in.npy", samples)
        self.assert_same(self.result("histogram", "in.npy"), np.histogram(samples)[0])
        self.assert_same(self.result("histogram", "--bins", 70, "--range", -0.7, 1.4, "in.npy"),
                         np.histogram(samples, 70, (-0.7, 1.4))[0])

    def test_constant_and_empty_samples(self):
        for samples in (np.full(5, 3.0), np.zeros(0)):
            self.assert_same(self.result("histogram", self.file("in.npy", samples)), np.histogram(samples)[0])

    def test_channels_of_an_image(self):
        pixels = np.random.default_rng(3).integers(0, 256, (9, 11, 3)).astype("u1")
        Image.fromarray(pixels).save(self.folder / "in.png")
        blue = np.bincount(pixels[..., 2].ravel(), minlength=256)
        self.assert_same(self.result("histogram", "in.png"), np.bincount(pixels[..., 0].ravel(), minlength=256))
        self.assert_same(self.result("histogram", "in.png", "--channel", 2), blue)
        self.assert_same(self.result("histogram", "in.png", "--channel", 2, "--range", 9.5, 20), blue[10:21])
        self.assert_refused("in.png: there is no channel 3", "histogram", "in.png", "--channel", 3)

    def test_refusals(self):
        self.file("in.npy", np.array([1, np.nan]))
        self.assert_refused("in.npy: sample 1 is not finite", "histogram", "in.npy")
        self.assert_refused("--range", "histogram", "in.npy", "--range", 2, 1)
        self.assert_refused("--range", "histogram", "in.npy", "--range", 0, "inf")
        self.assert_refused("--bins", "histogram", "in.npy", "--bins", 0)
        self.assert_refused("--bins", "histogram", "in.npy", "--range", 0, 1, "--bins", 10**15)


class Solve(CommandTest):
    def test_right_hand_sides(self):
        self.file("a.npy", np.array([[0, 5], [-4, 0]]))
        self.assertEqual(self.tessel("solve", "a.npy").stdout, "1\n1\n")
        self.assert_same(self.result("solve", "a.npy", self.file("b.npy", np.array([15, -8]))), [2.0, 3.0])
        done = self.tessel("solve", "a.npy", self.file("b.npy", np.array([[15, 5], [-8, 4]])))
        self.assertEqual((done.stdout, done.stderr), ("2 -1\n3 1\n", "backward error 0\n"))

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
                self.assertTrue(self.tessel("solve", "a.npy").stderr.startswith(remark + "backward error"))

    def test_failures(self):
        banded = np.eye(20) + np.eye(20, k=2)
        self.assert_refused("not finite", "solve", self.file("a.npy", banded), self.file("b.npy", np.full(20, np.nan)), status=1)
        self.assert_refused("pivot 2 of 2", "solve", self.file("a.npy", np.ones((2, 2))), status=1)
        self.assert_refused("not finite", "solve", self.file("a.npy", np.eye(1)), self.file("b.npy", np.array([np.inf])), status=1)
        self.assert_refused("b.npy: B must", "solve", "a.npy", self.file("b.npy", np.ones(3)))
        self.assert_refused("shape is 2 x 3", "solve", self.file("a.npy", np.ones((2, 3))))


class Select(CommandTest):
    def test_options_reach_the_tournament(self):
        self.file("in.npy", np.array([2**62, 2**62 + 1, 2**62 - 1]))  # doubles could not tell these apart
        self.assert_same(self.result("select", "in.npy", "--count", 4, "--size", 99), [1] * 4)
        self.assert_same(self.result("select", "in.npy", "--count", 4, "--size", 99, "--minimize"), [2] * 4)
        idle = [list(self.result("select", "in.npy", "--count", 50, "--size", 99, "--greediness", 0, "--seed", seed))
                for seed in (1, 1, 2)]
        self.assertEqual((set(idle[0]), idle[0]), ({0, 1, 2}, idle[1]))
        self.assertNotEqual(idle[0], idle[2])
        self.assert_same(self.result("select", "in.npy", "--count", 50, "--size", 3, "--without-replacement"), [1] * 50)

    def test_a_run_can_be_split_or_advanced(self):
        self.file("in.npy", np.arange(1000.0))
        whole = list(self.result("select", "in.npy", "--count", 20, "--generation", 3))
        self.assertEqual(list(self.result("select", "in.npy", "--count", 13, "--generation", 3, "--first-index", 7)), whole[7:])
        self.assertNotEqual(list(self.result("select", "in.npy", "--count", 20, "--generation", 4)), whole)

    def test_refusals(self):
        self.assert_refused("in.npy: there is no fitness", "select", self.file("in.npy", np.zeros(0)), "--count", 1)
        self.assert_refused("greediness is 2", "select", self.file("in.npy", np.ones(3)), "--count", 1, "--greediness", 2)
        self.assert_refused("--seed", "select", "in.npy", "--count", 1, "--seed", -1)
        self.assert_refused("--count", "select", "in.npy")
        self.assert_refused("--generation", "select", "in.npy", "--count", 1, "--generation", 2**32)
        self.assert_refused("size is 4 without replacement", "select", "in.npy", "--count", 1, "--size", 4,
                            "--without-replacement")


class Programs(CommandTest):
    def test_mandelbrot_does_not_depend_on_the_tile(self):
        for tile in (3, 64):
            self.tessel("mandelbrot", "-o", f"{tile}.png", "--size", "90x70", "--tile", tile, "--verify")
        with Image.open(self.folder / "3.png") as picture:
            self.assertEqual((picture.size, picture.getpixel((60, 35))), ((90, 70), (0, 0, 0)))
        self.assertEqual((self.folder / "3.png").read_bytes(), (self.folder / "64.png").read_bytes())
        self.assert_refused("--size", "mandelbrot", "--size", "0x5", output="kept.png")
        self.assert_refused("must end in .png", "mandelbrot")

    def test_demo(self):
        rows = self.tessel("demo", "--out", "new/folder").stdout.splitlines()[1:]
        self.assertEqual(sum("Reference64" in row for row in rows), 5)
        self.assertTrue(all(" yes" in row for row in rows), rows)
        self.assertTrue((self.folder / "new/folder/mandelbrot.png").exists())

    def test_usage(self):
        self.assertIn("histogram", self.tessel("--help").stdout)
        self.assertIn("histogram", self.tessel(status=2).stderr)
        self.assert_refused("this build has no 'Abacus'", "sort", self.file("in.npy", np.ones(1)), "--space", "Abacus")
        self.assert_refused("not as .png", "sort", "in.npy", output="kept.png")
        self.assertIn("absent/out.npy: cannot write", self.tessel("sort", "in.npy", "-o", "absent/out.npy", status=2).stderr)


main()
