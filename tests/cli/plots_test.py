"""Weighted histograms, bars on a terminal, and SVG plots."""
import math
import os
import pty
import subprocess
import xml.etree.ElementTree

import numpy as np

from harness import SPACE, TESSEL, CommandTest, main


class Plots(CommandTest):
    def test_weights_are_summed_exactly(self):
        random = np.random.default_rng(1)
        samples = random.integers(0, 5, 5000)
        weights = random.normal(size=5000) * 10.0 ** random.integers(-20, 20, 5000)
        self.file("w.npy", weights)
        sums = self.result("histogram", self.file("x.npy", samples), "--bins", 5, "--weights", "w.npy", "--verify")
        self.assert_same(sums, [math.fsum(weights[samples == i]) for i in range(5)])
        self.assert_rejected("has 5000 weights but there are 4", "histogram", self.file("few.npy", samples[:4]),
                            "--weights", "w.npy")

    def test_a_terminal_gets_bars(self):
        self.file("x.npy", np.array([0.0, 1, 1, 1, 1, 2, 2]))
        ours, theirs = pty.openpty()
        subprocess.run([TESSEL, "histogram", "x.npy", "--bins", "3", "--space", SPACE], cwd=self.folder,
                       stdout=theirs, stderr=subprocess.DEVNULL, check=True)
        os.close(theirs)
        with os.fdopen(ours) as terminal:
            lines = [terminal.readline().split() for _ in range(4)]
        self.assertEqual([line[1:] for line in lines], [["count"], ["1", "#" * 12], ["4", "#" * 48], ["2", "#" * 24]])

    def test_the_plot_is_svg_with_labelled_axes(self):
        name = self.file("a<b>&.npy", np.linspace(-3, 5, 1001))
        self.result("histogram", name, "--bins", 4, "--plot", "plot.svg")
        root = xml.etree.ElementTree.parse(self.folder / "plot.svg").getroot()
        texts = {element.text for element in root if element.tag.endswith("text")}
        self.assertLessEqual({name, "value", "count", "-3", "0", "5", "250"}, texts)
        self.assert_rejected("must end in .svg", "histogram", name, "--plot", "plot.png")

    def test_a_columns_name_stays_text(self):
        column = "</text><script>&\x01"
        self.result("histogram", self.file("in.csv", f"{column},y\n1,2\n3,4\n"), "--column", column, "--plot", "p.svg")
        root = xml.etree.ElementTree.parse(self.folder / "p.svg").getroot()
        self.assertIn("</text><script>&?", [element.text for element in root])

    def test_sums_that_are_not_finite_leave_the_plot_whole(self):
        self.file("w.npy", np.array([np.nan, np.inf, -1e308, 1e308]))
        self.result("histogram", self.file("x.npy", np.arange(4.0)), "--bins", 4, "--weights", "w.npy", "--plot", "p.svg")
        text = (self.folder / "p.svg").read_text()
        self.assertNotRegex(text, "nan|inf")


main()
