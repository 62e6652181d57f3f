"""Each subcommand but solve against NumPy, and its usage errors."""
import pathlib
import subprocess

import numpy as np
from PIL import Image

from harness import TESSEL, CommandTest, main


class Doctor(CommandTest):
    def test_rejects_a_device_that_it_cannot_stand_for(self):
        self.assertIn("one of V100, T4, A100", self.tessel("doctor", "--device", "A1000", status=2).stderr)
        self.assertIn("only --space Reference",
                      self.tessel("doctor", "--space", "Serial", "--device", "T4", status=2).stderr)

    def test_gives_each_kernel_one_line(self):
        lines = self.tessel("doctor").stdout.splitlines()
        pinned = (pathlib.Path(__file__).parents[1] / "core/digests.txt").read_text().splitlines()
        self.assertEqual(sorted(line.split() for line in lines if line.endswith("as pinned")),
                         sorted(line.split() + ["as", "pinned"] for line in pinned))
        self.assertRegex("\n".join(lines), "Each kernel runs on Serial, .*Reference64")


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
        self.assert_rejected("--range", "histogram", "in.npy", "--range", "", 3)

    def test_equals_numpy(self):
        samples = np.random.default_rng(2).normal(size=5000).round(2)
        self.file("in.npy", samples)
        self.assert_same(self.result("histogram", "in.npy"), np.histogram(samples)[0])
        self.assert_same(self.result("histogram", "--bins", 70, "--range", -0.7, 1.4, "in.npy"),
                         np.histogram(samples, 70, (-0.7, 1.4))[0])

    def test_constant_and_empty_samples(self):
        for samples in (np.full(5, 3.0), np.zeros(0)):
            self.assert_same(self.result("histogram", self.file("in.npy", samples)), np.histogram(samples)[0])

    def test_samples_in_no_bin_are_counted(self):
        done = self.tessel("histogram", self.file("in.npy", np.array([1, np.nan, 3, 3])), "--bins", 2)
        self.assertEqual((done.stdout, done.stderr), ("1\n2\n", "3 of 4 samples in 2 bins from 1 to 3; 1 is NaN\n"))
        done = self.tessel("histogram", "in.npy", "--range", 0, 2, "--weights", self.file("w.npy", np.ones(4)))
        self.assertIn("1 of 4 weighted samples", done.stderr)

    def test_edges(self):
        samples = np.random.default_rng(4).normal(size=500)
        counts, edges = np.histogram(samples, 7)
        self.assert_same(self.result("histogram", self.file("in.npy", samples), "--bins", 7, "--edges"),
                         np.column_stack([edges[:-1], edges[1:], counts]))
        done = self.tessel("histogram", self.file("in.npy", np.zeros(100000)), "--bins", 2, "--edges")
        self.assertEqual(done.stdout, "-0.5 0 0\n0 0.5 100000\n")
        Image.fromarray(np.array([[7, 8, 8]], "u1")).save(self.folder / "in.png")
        self.tessel("histogram", "in.png", "--range", 7, 8, "--edges", "-o", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(), "7,8,1\n8,9,2\n")

    def test_channels_of_an_image(self):
        pixels = np.random.default_rng(3).integers(0, 256, (9, 11, 3)).astype("u1")
        Image.fromarray(pixels).save(self.folder / "in.png")
        blue = np.bincount(pixels[..., 2].ravel(), minlength=256)
        self.assert_same(self.result("histogram", "in.png"), np.bincount(pixels[..., 0].ravel(), minlength=256))
        self.assert_same(self.result("histogram", "in.png", "--channel", 2), blue)
        self.assert_same(self.result("histogram", "in.png", "--channel", 2, "--range", 9.5, 20), blue[10:21])
        self.assert_rejected("in.png: there is no channel 3", "histogram", "in.png", "--channel", 3)

    def test_rejections(self):
        self.file("in.npy", np.array([1, np.inf]))
        self.assert_rejected("in.npy: sample 1 is infinite", "histogram", "in.npy")
        self.assert_rejected("--range", "histogram", "in.npy", "--range", 2, 1)
        self.assert_rejected("--range", "histogram", "in.npy", "--range", 0, "inf")
        self.assert_rejected("--bins", "histogram", "in.npy", "--bins", 0)
        self.assert_rejected("--bins", "histogram", "in.npy", "--range", 0, 1, "--bins", 10**15)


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

    def test_rejections(self):
        self.assert_rejected("in.npy: there is no fitness", "select", self.file("in.npy", np.zeros(0)), "--count", 1)
        self.assert_rejected("greediness is 2", "select", self.file("in.npy", np.ones(3)), "--count", 1, "--greediness", 2)
        self.assert_rejected("--seed", "select", "in.npy", "--count", 1, "--seed", -1)
        self.assert_rejected("--count", "select", "in.npy")
        self.assert_rejected("--generation", "select", "in.npy", "--count", 1, "--generation", 2**32)
        self.assert_rejected("size is 4 without replacement", "select", "in.npy", "--count", 1, "--size", 4,
                            "--without-replacement")


class Programs(CommandTest):
    def test_mandelbrot_does_not_depend_on_the_tile(self):
        for tile in (3, 64):
            self.tessel("mandelbrot", "-o", f"{tile}.png", "--size", "90x70", "--tile", tile, "--verify")
        with Image.open(self.folder / "3.png") as picture:
            self.assertEqual((picture.size, picture.getpixel((60, 35))), ((90, 70), (0, 0, 0)))
        self.assertEqual((self.folder / "3.png").read_bytes(), (self.folder / "64.png").read_bytes())
        self.assert_rejected("--size", "mandelbrot", "--size", "0x5", output="kept.png")
        self.assert_rejected("must end in .png", "mandelbrot")

    def test_demo(self):
        rows = self.tessel("demo", "--out", "new/folder").stdout.splitlines()[1:]
        self.assertEqual(sum("Reference64" in row for row in rows), 5)
        self.assertTrue(all(" yes" in row for row in rows), rows)
        self.assertTrue((self.folder / "new/folder/mandelbrot.png").exists())

    def test_demo_prints_a_row_before_it_starts_the_next_case(self):
        with subprocess.Popen([TESSEL, "demo"], cwd=self.folder, stdout=subprocess.PIPE, bufsize=0) as demo:
            received = b""
            while b"tournaments" not in received and demo.poll() is None:
                received += demo.stdout.read(1 << 16)
            demo.kill()
        self.assertIn(b"tournaments", received)
        self.assertNotIn(b"histograms", received)

    def test_the_output_is_checked_before_the_input_is_read(self):
        (self.folder / "folder.txt").mkdir()
        for command in (["sort"], ["histogram"], ["solve"], ["select", "--count", 1]):
            for output in ("absent/out.npy", "folder.txt", "x" * 300):
                self.assertIn(f"{output}: cannot write", self.tessel(*command, "absent.npy", "-o", output, status=2).stderr)
        self.assert_rejected("absent/plot.svg: cannot write", "histogram", "absent.npy", "--plot", "absent/plot.svg")
        self.assert_rejected("not as .gz", "sort", "absent.npy", output="kept.txt.gz")
        self.assertIn("cannot write", self.tessel("mandelbrot", "--size", "999999x999999", "-o", "absent/a.png", status=2).stderr)

    def test_the_name_of_the_output_gives_its_separator(self):
        self.file("b.npy", np.array([[1.5, 2], [3, 4]]))
        for name, text in [("x.csv", "1.5,2\n3,4\n"), ("x.TSV", "1.5\t2\n3\t4\n"), ("x.txt", "1.5 2\n3 4\n")]:
            self.tessel("solve", self.file("a.npy", np.eye(2)), "b.npy", "-o", name)
            self.assertEqual((self.folder / name).read_text(), text)

    def test_usage(self):
        self.assertIn("histogram", self.tessel("--help").stdout)
        self.assertIn("histogram", self.tessel(status=2).stderr)
        self.assert_rejected("this build has no 'Abacus'", "sort", self.file("in.npy", np.ones(1)), "--space", "Abacus")
        self.assert_rejected("not as .png", "sort", "in.npy", output="kept.png")
        self.assertIn("absent/out.npy: cannot write", self.tessel("sort", "in.npy", "-o", "absent/out.npy", status=2).stderr)


main()
