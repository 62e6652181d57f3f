"""Delimited text as programs and people save it. Each form gives the clean file's numbers, or says what is in doubt."""
import numpy as np

from harness import CommandTest, main

VALUES = np.array([1.5, -20.25, 3e-7, 400.0])
ROWS = [["Id", "Größe", "Note"], ["1", "1.5", "a"], ["2", "-20.25", "b"], ["3", "3e-7", "c"], ["4", "400", "d"]]


def table(separator, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


class Text(CommandTest):
    def assert_reads(self, content, expected, *flags):
        name = self.file("in.csv", content)
        self.assert_same(self.result("sort", name, *flags), np.sort(expected))
        self.assert_same(self.result("sort", name, "--argsort", *flags), np.argsort(expected, kind="stable"))

    def assert_text_rejected(self, message, content, *flags):
        self.assert_rejected(message, "sort", self.file("in.csv", content), *flags)

    def test_forms_of_one_table(self):
        clean = table(",")
        for form, content in {
            "commas": clean,
            "tabs": table("\t"),
            "spaces": table("   "),
            "semicolons and decimal commas": table(";").replace(".", ","),
            "Excel's hint": "sep=|\n" + table("|"),
            "byte-order mark": clean.encode("utf-8-sig"),
            "UTF-16": table("\t", end="\r\n").encode("utf-16"),
            "big-endian UTF-16": ("\ufeff" + clean).encode("utf-16-be"),
            "UTF-32": clean.encode("utf-32"),
            "big-endian UTF-32": ("\ufeff" + clean).encode("utf-32-be"),
            "accents apart": clean.replace("ö", "o\u0308"),
            "Latin-1": clean.encode("latin-1"),
            "CR": table(",", end="\r"),
            "no last line end": clean[:-1],
            "title": "Run 7 of 12,,\n\n" + clean,
            "comments": "# made by hand\n" + clean.replace("3,", "% a pause\n3,"),
            "names in a comment": "# " + table(" "),
            "empty rows": clean.replace("\n", "\n,,\n\n"),
            "quotes": table(",", [[f'"{cell}"' for cell in row] for row in ROWS]),
            "a quoted separator and line end": clean.replace(",b", ',"b, ""c""\nd"'),
            "padding": table(" , "),
            "Fortran": clean.replace("3e-7", "0.3D-06").replace("400", "+4.0d2"),
        }.items():
            with self.subTest(form):
                self.assert_reads(content, VALUES, "--column", "gRÖße")
        self.assert_reads(clean, VALUES, "--column", 2)

    def test_encodings(self):
        self.assert_reads("µ\n2\n1\n".encode("latin-1"), np.array([2, 1]))
        alike = "Größe,Grüße\n1,2\n".encode("latin-1")
        self.assert_text_rejected("may both be named 'Grüße'; give --encoding", alike, "--column", "Grüße")
        self.assert_reads(alike, np.array([2]), "--column", "Grüße", "--encoding", "latin1")
        self.assert_text_rejected("there is no column 'Grüße'", "Größe,x\n1,2\n", "--column", "Grüße")
        self.assert_reads("2\n1\n".encode("utf-16-le"), np.array([2, 1]), "--encoding", "UTF-16LE")
        self.assert_text_rejected("--encoding: 'morse' is not known", "1\n", "--encoding", "morse")
        long = "note,x\n" + "".join(f"\U0001F600é,{i}\n" for i in range(20000))  # some are cut by the converter's pieces
        self.assert_reads(long.encode("utf-16"), np.arange(20000), "--column", "x")

    def test_one_column_needs_no_flag(self):
        self.assert_reads("1.5\n-20.25\n3e-7\n400\n", VALUES)
        done = self.tessel("sort", self.file("in.txt", "Speed\n2\n1\n"))
        self.assertEqual(done.stdout, "1\n2\n")
        self.assertIn("the values start at line 2, below 'Speed'", done.stderr)

    def test_integers_stay_exact(self):
        for numbers, kind in (([2**63 - 1, -2**63, 2**53 + 1], "i8"), ([2**64 - 1, 0, 2**63 + 1], "u8")):
            self.assert_reads("\n".join(map(str, numbers)), np.array(numbers, kind))
        self.assert_text_rejected("line 1: '9007199254740993' would be rounded", "9007199254740993\n0.5\n")
        self.assert_text_rejected("has more than 64 bits", f"1\n{2**64 + 1}\n")

    def test_its_own_output_reads_back(self):
        random = np.random.default_rng(3)
        values = np.append(random.normal(size=200) * 10.0 ** random.integers(-300, 300, 200), [np.inf, -0.0, np.nan])
        self.tessel("sort", self.file("in.npy", values), "-o", "out.txt")
        self.assertEqual(self.result("sort", "out.txt").tobytes(), np.sort(values).tobytes())
        b = random.normal(size=(3, 2)) + 1j * random.normal(size=(3, 2))
        self.tessel("solve", self.file("a.txt", "1,0,0\n0,1,0\n0,0,1\n"), self.file("b.npy", b), "-o", "x.txt")
        self.assert_same(self.result("solve", "a.txt", "x.txt"), b)

    def test_weights_from_another_column(self):
        name = self.file("in.csv", "x;w\n0;0,5\n1;2\n1;0,25\n")
        sums = self.result("histogram", name, "--column", "x", "--bins", 2, "--weights", name, "--weights-column", "W")
        self.assert_same(sums, [0.5, 2.25])

    def test_a_doubt_is_named_and_a_flag_settles_it(self):
        self.assert_text_rejected("line 1: '1,5' may be one number or two", "1,5\n2,25\n")
        self.assert_reads("1,5\n2,25\n", np.array([1.5, 2.25]), "--decimal", "comma")
        self.assert_reads("1,5\n2,25\n", np.array([1, 5, 2, 25]), "--decimal", "point")
        self.assert_text_rejected("or one between thousands", "a;b\n1.234;1\n12.500;2\n", "--column", "a")
        self.assert_reads("a;b\n1.234;1\n12.500;2\n", np.array([1.234, 12.5]), "--column", "a", "--decimal", "point")
        self.assert_text_rejected("choose one of the columns 'x', 'y' with --column", "x,y\n1,2\n")

    def test_damage(self):
        for message, content in [
            ("in.csv: the file is empty", ""),
            ("only comments and empty lines", "# nothing\n\n"),
            ("line 3: '5,6' has 2 cells but line 1 has 3", "1,2,3\n4,5,6\n5,6"),
            ("line 2: '#N/A' is not a number", "1\n#N/A\n3\n"),
            ("line 1: '1.5x' is not a number", "1.5x\n2\n3\n"),
            ("line 2: '1e999' is too large", "1\n1e999\n"),
            ("line 2: a quote is not closed", '1\n"2\n3\n'),
            ("use one decimal mark", "1.5;1\n2,5;2\n"),
            ("line 2: it has a zero byte", "1\n2\0\n"),
            ("UTF-16LE text is cut", "1\n2\n".encode("utf-16")[:-1]),
            ("an archive or a workbook", b"PK\x03\x04"),
            ("'2,020.25'; a cell holds one number", "x\n1,234.5\n2,020.25\n"),
            ("may be complex or a negative amount", "1;(1,5)\n2;3\n"),
        ]:
            with self.subTest(message):
                self.assert_text_rejected(message, content)
        self.assert_text_rejected("there is no column 'z'; the names are 'Id'", table(","), "--column", "z")
        self.assert_text_rejected("line 4: 'Total' seems to sum up", "n,x\na,1\nb,2\nTotal,3\n", "--column", "x")
        self.assert_text_rejected("both named 'x'", "x,x\n1,2\n", "--column", "x")

    def test_a_message_cannot_steer_the_terminal(self):
        done = self.tessel("sort", self.file("in.csv", "1\n2\x1b[2J\n"), status=2)
        self.assertIn("'2?[2J'", done.stderr)


main()
