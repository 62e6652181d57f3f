"""tessel-pic from outside: its physics, its picture and its errors. The argument is the program's path."""
import os
import pathlib
import pty
import re
import subprocess
import sys
import tempfile
import unittest

import numpy as np
from PIL import Image

PIC = sys.argv[1]
SMALL = ("--particles", 500, "--cells", 8, "--steps", 3)


class PicTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def pic(self, *arguments, status=0, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        done = subprocess.run([PIC, *map(str, arguments)], cwd=self.folder, stdout=stdout, stderr=stderr,
                              encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def assert_measured(self, text, name, theory, share):
        measured, printed = map(float, re.search(rf"^{name} (\S+), theory (\S+)$", text, re.M).groups())
        self.assertAlmostEqual(printed, theory, places=4)
        self.assertLess(abs(measured / theory - 1), share)

    def assert_energy_kept(self, text, share):
        totals = np.array([line.split()[4] for line in text.splitlines() if re.match(r" +\d+ ", line)], float)
        self.assertGreater(len(totals), 9)
        self.assertLess(np.ptp(totals), share * totals[0])

    def test_landau_damping(self):
        text = self.pic("--case", "landau", "--steps", 200).stdout
        self.assert_measured(text, "damping rate", -0.1533, 0.1)
        self.assert_measured(text, "frequency", 1.4156, 0.03)
        self.assert_energy_kept(text, 1e-4)
        self.assertRegex(text, r"\ndigest [0-9a-f]{16}\n$")

    def test_two_streams_grow_and_roll_up(self):
        text = self.pic("--case", "two-stream", "--particles", 100000, "--picture", "end.png").stdout
        self.assert_measured(text, "growth rate", 8 ** -0.5, 0.1)
        self.assert_energy_kept(text, 0.02)
        self.pic("--case", "two-stream", "--particles", 100000, "--steps", 1, "--picture", "start.png")
        start, end = (np.asarray(Image.open(self.folder / name)) for name in ("start.png", "end.png"))
        self.assertEqual(start.shape, (360, 960, 3))
        rows = [np.flatnonzero((image != image[0, 0]).any(axis=(1, 2))) for image in (start, end)]
        # The beams move at 1.2247, and a row is 1 / 45.
        self.assertEqual(list(rows[0]), [124, 235])
        self.assertGreater(len(rows[1]), 200)

    def test_the_digest_follows_each_input(self):
        changes = [(), ("--case", "two-stream"), ("--particles", 501), ("--cells", 9), ("--steps", 4)]
        runs = [{**dict(zip(SMALL[::2], SMALL[1::2])), **dict([change] if change else [])} for change in changes]
        digests = {self.pic(*sum(run.items(), ())).stdout.split()[-1] for run in runs}
        self.assertEqual(len(digests), len(changes))

    def test_a_short_run_has_no_rate(self):
        self.assertIn("no rate", self.pic("--particles", 1, "--steps", 2).stdout)

    def test_only_a_terminal_shows_progress(self):
        self.assertEqual(self.pic(*SMALL).stderr, "")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.assertNotIn("2 of 3", self.pic(*SMALL, stderr=theirs).stdout)
        self.assertIn(b"2 of 3\r", os.read(ours, 4096))

    def test_bad_input_is_rejected_before_any_work(self):
        for arguments, message in [(("--case", "bump"), "bump"), (("--particles", 0), "--particles"),
                                   (("--cells", 7), "--cells"), (("--steps", "many"), "--steps"),
                                   (("--space", "Abacus"), "it has Serial"), (("--picture", "none/a.png"), "none/a.png")]:
            done = self.pic(*arguments, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_lost_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.pic(*SMALL, status=1, stdout=full).stderr)


unittest.main(argv=sys.argv[:1])
