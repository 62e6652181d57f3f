"""Runs the tessel command in a scratch folder. A test script's arguments are the command's path and a space."""
import io
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

import numpy as np

TESSEL = str(pathlib.Path(sys.argv[1]).resolve())
SPACE = sys.argv[2]


def npy_bytes(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def file(self, name, content):
        """Writes an array, text or bytes, and returns the name."""
        if isinstance(content, np.ndarray):
            content = npy_bytes(content)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def tessel(self, *arguments, status=0, stdin=subprocess.DEVNULL, **variables):
        done = subprocess.run([TESSEL, *map(str, arguments)], cwd=self.folder, capture_output=True, encoding="utf-8",
                              stdin=stdin, env={**os.environ, **variables})
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def result(self, *arguments):
        """The command's output on SPACE, as an array."""
        self.tessel(*arguments, "--space", SPACE, "-o", "result.npy")
        return np.load(self.folder / "result.npy")

    def assert_same(self, actual, expected):
        expected = np.asarray(expected)
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(actual, expected)

    def assert_rejected(self, message, *arguments, output="kept.npy", status=2, **variables):
        """The command says why in one line, and changes nothing in the folder."""
        self.file(output, "kept")
        before = sorted(self.folder.iterdir())
        done = self.tessel(*arguments, "-o", output, status=status, **variables)
        self.assertIn(message, done.stderr)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        self.assertEqual((self.folder / output).read_text(), "kept")
        self.assertEqual(sorted(self.folder.iterdir()), before)


def main():
    unittest.main(argv=sys.argv[:1])
