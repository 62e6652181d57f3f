"""The readers, on each form of their formats and on damaged files."""
import gzip
import io
import struct
import zlib

import numpy as np
from PIL import Image

from harness import CommandTest, main, npy_bytes

MATRIX = np.array([[4.0, 1, 0], [2, 5, -3], [0, 7, 6]])


class Reader(CommandTest):
    def assert_holds(self, name, expected):
        """The sorted values and their permutation together give every element and its place."""
        self.assert_same(self.result("sort", name), np.sort(expected, axis=None))
        self.assert_same(self.result("sort", name, "--argsort"), np.argsort(expected, axis=None, kind="stable"))

    def assert_every_cut_is_rejected(self, name, content, step=1):
        for length in range(0, len(content), step):
            self.assert_rejected(name, "sort", self.file(name, content[:length]))


class Npy(Reader):
    def test_byte_and_memory_orders(self):
        array = np.random.default_rng(1).permutation(24).reshape(2, 3, 4).astype("f8")
        for stored in (array.astype(">f8"), np.asfortranarray(array), np.asfortranarray(array.astype(">f8"))):
            self.assert_holds(self.file("in.npy", stored), array)

    def test_versions_scalars_and_booleans(self):
        for version in ((2, 0), (3, 0)):
            buffer = io.BytesIO()
            np.lib.format.write_array(buffer, MATRIX, version)
            self.assert_holds(self.file("in.npy", buffer.getvalue()), MATRIX)
        self.assert_holds(self.file("in.npy", np.array(2.5)), np.array([2.5]))
        self.assert_holds(self.file("in.npy", np.array([True, False])), np.array([1, 0], "u1"))

    def test_damage(self):
        whole = npy_bytes(MATRIX)
        self.assert_every_cut_is_rejected("in.npy", whole, 7)
        self.assert_rejected("but the file has 73", "sort", self.file("in.npy", whole + b"x"))
        self.assert_rejected("memory", "sort", self.file("in.npy", whole.replace(b"3), }" + b" " * 18, b"9" * 19 + b"), }")))
        self.assert_rejected("cannot read the shape", "sort", self.file("in.npy", whole.replace(b"(3, 3)", b"(3,-3)")))
        self.assert_rejected("'<f2'", "sort", self.file("in.npy", np.ones(2, np.float16)))
        self.assert_rejected("complex numbers, which only solve takes", "sort", self.file("in.npy", np.ones(2, complex)))
        self.assert_rejected("records", "sort", self.file("in.npy", np.zeros(2, [("x", "f4")])))


class MatrixMarket(Reader):
    def mtx(self, kind, *lines):
        return self.file("in.mtx", "\n".join([f"%%MatrixMarket matrix {kind}", *lines, ""]))

    def test_formats_fields_and_symmetries(self):
        self.assert_holds(self.mtx("array real general", "3 3", *map(str, MATRIX.T.ravel())), MATRIX)
        self.assert_holds(self.mtx("array real symmetric", "2 2", "1", "2", "3"), [[1.0, 2], [2, 3]])
        self.assert_holds(self.mtx("array integer skew-symmetric", "3 3", "1", "2", "3"), [[0, -1, -2], [1, 0, -3], [2, 3, 0]])
        self.assert_holds(self.mtx("coordinate pattern symmetric", "2 2 1", "2 1"), [[0.0, 1], [1, 0]])
        self.assert_holds(self.mtx("array unsigned-integer general", "1 1", str(2**64 - 1)), np.array([[2**64 - 1]], "u8"))
        self.assert_holds(self.mtx("coordinate integer general", "1 2 2", f"1 2 {2**62}", "1 2 1"), [[0, 2**62 + 1]])

    def test_as_other_programs_write_it(self):
        text = "\ufeff%%MATRIXMARKET Matrix Coordinate Real General\r\n% note\r\n\r\n 1\t2 2 \r\n1 1 +1.5D+02\r\n% more\r\n1 2 -.5"
        self.assert_holds(self.file("in.dat", text), [[150, -0.5]])

    def test_damage(self):
        general = "coordinate real general"
        for message, kind, lines in [
            ("line 3: row 3 is outside 1 to 2", general, ["2 2 1", "3 1 1"]),
            ("line 3: column 0 is outside", general, ["2 2 1", "1 0 1"]),
            ("line 3: '1,5' is not a number", general, ["2 2 1", "1 1 1,5"]),
            ("line 3: '1e999' is too large", general, ["2 2 1", "1 1 1e999"]),
            ("line 3: expected a row, a column and a value", general, ["2 2 1", "1 1"]),
            ("line 3: the file ends after 1 of its 2 entries", general, ["2 2 2", "1 1 1"]),
            ("line 4: more entries", general, ["2 2 1", "1 1 1", "2 2 1"]),
            ("line 2: the matrix may have at most 2147483647 rows", general, ["3000000000 3000000000 0"]),
            ("row 1, column 1, once mirrored or added", "coordinate integer general", ["1 1 2", f"1 1 {2**63 - 1}", "1 1 1"]),
            ("line 2: a size cannot be -2", general, ["-2 2 0"]),
            ("before the line that gives its size", general, []),
            ("line 1: 'quaternion' is not supported", "coordinate quaternion general", ["1 1 0"]),
            ("has a real diagonal", "coordinate complex hermitian", ["1 1 1", "1 1 2 3"]),
            ("line 4: a symmetric file holds one triangle", "coordinate real symmetric", ["2 2 2", "1 2 1", "2 1 1"]),
            ("must be square", "coordinate real symmetric", ["2 3 0"]),
        ]:
            self.assert_rejected(message, "solve", self.mtx(kind, *lines))
        self.assert_rejected("line 2: 900000000 x 900000000 elements", "sort", self.mtx(general, "900000000 900000000 0"))

    def test_a_sparse_matrix_is_solved_as_its_dense_one(self):
        random = np.random.default_rng(4)
        b = self.file("b.npy", random.normal(size=(24, 2)))
        for width in (1, 3, 23):
            for symmetry, mirror in [("general", None), ("symmetric", lambda z: z), ("hermitian", np.conj),
                                     ("skew-symmetric", np.negative)]:
                places = [(i, j) for i in range(24) for j in range(24) if abs(i - j) <= width and (not mirror or j < i)]
                dense, lines = np.zeros((24, 24), complex), []
                for i, j in random.permutation(places * 3):  # in no order, and each three times
                    value = complex(*random.normal(size=2))
                    lines.append(f"{i + 1} {j + 1} {value.real!r} {value.imag!r}")
                    dense[i, j] += value
                    dense[j, i] += mirror(value) if mirror else 0
                with self.subTest(width=width, symmetry=symmetry):
                    x = self.result("solve", self.mtx(f"coordinate complex {symmetry}", f"24 24 {len(lines)}", *lines), b)
                    self.assert_same(x, self.result("solve", self.file("a.npy", dense), b))


def png_bytes(image, **options):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", **options)
    return buffer.getvalue()


def grey_png_bytes(grey, depth, interlaced):
    """Pillow writes neither every depth nor Adam7, whose passes are each a first row and column and their steps."""
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    rows = [row for top, left, down, across in (adam7 if interlaced else [(0, 0, 1, 1)])
            for row in grey[top::down, left::across] if row.size]
    data = b"".join(b"\0" + np.packbits(row[:, None] >> np.arange(depth)[::-1] & 1).tobytes() for row in rows)
    header = struct.pack(">IIBBBBB", *grey.shape[::-1], depth, 0, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(data), b"IEND"))


class Png(Reader):
    pixels = np.random.default_rng(2).integers(0, 256, (5, 13, 3)).astype("u1")

    def test_depths_and_palettes(self):
        deep = self.pixels[..., 0].astype("u2") * 251
        self.assert_holds(self.file("in.png", png_bytes(Image.fromarray(deep))), deep)
        self.assertEqual(len(self.result("histogram", "in.png")), 65536)
        bits = self.pixels[..., 0] > 99
        self.assert_holds(self.file("in.png", png_bytes(Image.fromarray(bits))), bits.astype("u1"))
        self.assertEqual(len(self.result("histogram", "in.png")), 2)
        indexed = Image.fromarray(self.pixels).quantize(7)
        self.assert_holds(self.file("in.png", png_bytes(indexed)), np.asarray(indexed.convert("RGB")))

    def test_each_grey_depth_plain_and_interlaced(self):
        for depth in (1, 2, 4, 8, 16):
            grey = (self.pixels[..., 0].astype("u2") * 257 >> (16 - depth)).astype("u2" if depth == 16 else "u1")
            for interlaced in (False, True):
                self.assert_holds(self.file("in.png", grey_png_bytes(grey, depth, interlaced)), grey)

    def test_damage(self):
        whole = png_bytes(Image.fromarray(self.pixels))
        self.assert_every_cut_is_rejected("in.png", whole, 11)
        self.assert_rejected("bad PNG", "sort", self.file("in.png", whole[:60] + bytes([whole[60] ^ 1]) + whole[61:]))
        header = b"IHDR" + struct.pack(">II", 30000, 30000) + whole[24:29]
        huge = whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
        self.assert_rejected("too short to hold its 30000 x 30000 pixels", "sort", self.file("in.png", huge))


class Gzip(Reader):
    def test_each_format(self):
        market = "%%MatrixMarket matrix array real general\n3 3\n" + "\n".join(map(str, MATRIX.T.ravel()))
        for content in (npy_bytes(MATRIX), market.encode(), "4.0,1,0\n2,5,-3\n0,7,6".encode("utf-16")):
            self.assert_holds(self.file("in.gz", gzip.compress(content)), MATRIX)

    def test_every_member_is_read(self):
        values = np.random.default_rng(3).integers(0, 10**9, 60000)
        members = [gzip.compress("".join(f"{value}\n" for value in part).encode()) for part in np.split(values, 3)]
        self.assert_holds(self.file("in.gz", b"".join(members)), values)

    def test_damage(self):
        whole = gzip.compress(b"1\n2\n3\n")
        for length in range(2, len(whole)):
            self.assert_rejected("bad gzip", "sort", self.file("in.gz", whole[:length]))
        self.assert_rejected("bad gzip", "sort", self.file("in.gz", whole + b"4\n5\n"))
        self.assert_rejected("incorrect data check", "sort", self.file("in.gz", whole[:-8] + bytes(4) + whole[-4:]))
        self.assert_rejected("the first line must be", "sort", self.file("in.mtx.gz", whole))


class AnyFile(Reader):
    def test_other_files(self):
        self.assert_rejected("absent.npy: cannot open", "sort", "absent.npy")
        self.assert_rejected(".: cannot read", "sort", ".")
        self.assert_rejected("the formats are .npy, Matrix Market, PNG and", "sort", self.file("in.txt", "Dear all\n"))
        self.assert_rejected("--column is for delimited text", "sort", self.file("in.npy", MATRIX), "--column", 1)
        self.assert_rejected("--skip is for delimited text", "sort", "in.npy", "--skip", 1)

    def test_a_dash_is_standard_input_and_output(self):
        for content in (b"2\n1\n", gzip.compress(b"2\n1\n"), npy_bytes(np.array([2, 1]))):
            with open(self.folder / self.file("in", content)) as stream:
                self.assertEqual(self.tessel("sort", "-", "-o", "-", stdin=stream).stdout, "1\n2\n")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["in"])
        self.assert_rejected("standard input: the file is empty", "sort", "-")
        self.assert_rejected("only one of the files can be standard input", "solve", "-", "-")
        self.assert_rejected("only one of the files can be standard input", "histogram", "-", "--weights", "-")


main()
