"""Tables as scientific programs write them. No row is dropped or pooled in silence, and data is read or rejected."""
import numpy as np

from harness import SPACE, CommandTest, main

NAN = np.nan
DUMP_FRAME = "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\nITEM: ATOMS {}\n"
LOG_START = 'LAMMPS (2 Aug 2023)\nprint "a quote\n  1 by 1 by 1 MPI processor grid\nPer MPI rank memory allocation = 3\n'
LOG_END = "Loop time of 0.5 on 1 procs for 20 steps with 4 atoms\n\nPair | 0.1 | 0.1\nHistogram: 1 0 0\n"
GRAPH = '# Made by gmx\n@    title "RMSD"\n@    xaxis  label "Time (ps)"\n@    yaxis  label "RMSD (nm)"\n@TYPE xy\n'


class Layout(CommandTest):
    def assert_reads(self, content, expected, *flags, remark=None):
        """The permutation and the sorted values give each value and its place. A remark of "" stands for none."""
        with self.subTest(content=content[:200], flags=flags):
            command = ["sort", self.file("in.txt", content), *flags, "--space", SPACE]
            done = self.tessel(*command)
            np.testing.assert_array_equal([float(word) for word in done.stdout.split()], np.sort(expected))
            self.assertEqual([int(word) for word in self.tessel(*command, "--argsort").stdout.split()],
                             list(np.argsort(expected, kind="stable")))
            if remark is not None:
                (self.assertIn if remark else self.assertEqual)(remark, done.stderr)

    def assert_text_rejected(self, message, content, *flags):
        with self.subTest(content=content, flags=flags):
            self.assert_rejected(message, "sort", self.file("in.txt", content), *flags)

    def solution(self, a, b, *flags):
        return self.result("solve", self.file("a.txt", a), self.file("b.txt", b), *flags)


class MissingValues(Layout):
    def test_each_is_nan_in_its_place(self):
        self.assert_reads('fitness\n1.0\n""\n9.0\n3.0\n', [1, NAN, 9, 3], remark="line 3: column 1 ('fitness') is empty")
        self.assert_reads('x\n""\n2\n""\n', [NAN, 2, NAN], remark="is read as NaN (and 1 more)")
        self.assert_reads("NA\n2\n1\n", [NAN, 2, 1], remark="line 1: column 1 is NA")
        self.assert_reads("1,,3\n4,5,\n", [1, NAN, 3, 4, 5, NAN], remark="line 1: column 2 is empty")
        for separator, missing in [(",", ""), ("\t", ""), (";", '""'), (" ", "NA"), (" ", '""')]:
            for place in range(3):
                cells = ["0.5", "0.3", "0.1"]
                cells[place] = missing
                rows = "".join(f"{label}{separator}{cell}\n" for label, cell in zip("abc", cells))
                expected = [NAN if cell == missing else float(cell) for cell in cells]
                for column in ("x", 2):
                    self.assert_reads(f"id{separator}x\n" + rows, expected, "--column", column, remark=f"line {place + 2}")
        self.assert_reads("id,x\n1,0.5\n2,\n3,0.1\n", [0.5, NAN, 0.1], "--column", "x", remark="read as NaN")

    def test_empty_rows(self):
        self.assert_reads("x,y\n,\n1,2\n,\n3,4\n", [NAN, 2, NAN, 4], "--column", "y", remark="read as NaN")
        self.assert_reads("x,y\n1,2\n3,4\n,\n,\n", [2, 4], "--column", "y", remark="line 4: an empty row is passed over")
        self.assert_reads("2\n\n1\n", [2, 1], remark="line 2: an empty row is passed over")
        self.assert_reads('Title\n""\nx\n2\n1\n\n', [2, 1], remark="start at line 4")

    def test_solve_names_the_cell(self):
        a = self.file("a.txt", "4 1\n1 3\n")
        self.assert_rejected("b.csv: line 3: column 1 ('b') is empty", "solve", a, self.file("b.csv", 'b\n5\n""\n'))
        self.assert_rejected("a.csv: line 2: column 1 is NA", "solve", self.file("a.csv", "4,1\nNA,3\n"))

    def test_an_integer_is_not_rounded_for_one(self):
        self.assert_text_rejected("since 'NA' on line 2 makes the values doubles", "9007199254740993\nNA\n")


class Comments(Layout):
    def test_after_values(self):
        for separator in (" ", "\t", ",", ";"):
            for comment in (" # first", " ! 2, 3; 4", "\t% a note", ' # "', " #first"):
                for commented in ([0], [1], [0, 2]):
                    rows = [f"{i}{separator}{x}" + comment * (i in commented) for i, x in enumerate([1.5, 0.5, 2.5])]
                    self.assert_reads("\n".join(rows), [1.5, 0.5, 2.5], "--column", 2, remark="")
        self.assert_reads("2.5 # a\n1.5 # b\n", [2.5, 1.5], remark="")
        self.assert_text_rejected("'1.#INF' is not a number", "2\n1.#INF\n")

    def test_a_marker_within_a_row_is_text(self):
        self.assert_reads("n,# of atoms,x\n1,#FF0000,2.5\n2,12 #3 High St,1.5\n", [2.5, 1.5], "--column", "x", remark="")
        self.assert_reads("1 #b 2.5\n2 #a 1.5\n", [2.5, 1.5], "--column", 3, remark="")
        self.assert_reads("who,x\n@ann,2\n@bob,1\n", [2, 1], "--column", "x", remark="")

    def test_a_label_that_starts_with_a_marker(self):
        rows = "run,energy\nbase,1.5\n{}2,9.5\nfinal,2.5\n"
        for marker in "#%!":
            self.assert_text_rejected(f"line 3: '{marker}2,9.5' may be a row or a comment", rows.format(marker), "--column", "energy")
        self.assert_text_rejected("line 2: '#1 3' may be a row", "run e\n#1 3\nbase 1.5\n", "--column", "e")
        self.assert_text_rejected("line 1: '#1,3' may be a row", "#1,3\nbase,1.5\n", "--column", 2)
        self.assert_reads(rows.replace("{}2", '"#2"'), [1.5, 9.5, 2.5], "--column", "energy", remark="")
        self.assert_reads(rows.format("# "), [1.5, 2.5], "--column", "energy", remark="line 3: '# 2,9.5' is passed over")
        self.assert_reads("n,x\na,2\nb,1\n#Total,3\n", [2, 1], "--column", "x", remark="passed over as a comment")
        self.assert_reads("1 5\n#2 6\n3 4\n", [5, 4], "--column", 2, remark="line 2: '#2 6' is passed over")


class Headings(Layout):
    def test_a_first_row_that_looks_like_data_is_no_title(self):
        for line, content in [(2, "energy\n********\n  13.500\n  12.500\n"), (1, "******\n1.5\n"), (1, "**** ****\n1 2\n3 4\n"),
                              (1, "********\n1 2\n3 4\n"), (1, "1.500-2.500\n1 2\n3 4\n"), (1, "1 2 first\n3 4\n5 6\n")]:
            self.assert_text_rejected(f"line {line}: ", content)
        self.assert_text_rejected("line 2: 'failed'", "energy\nfailed\n1.5\n", "--column", "energy")
        self.assert_text_rejected("line 1: 'a,' may hold names or values", "a,\nb,2\nc,1\n", "--column", 2)
        self.assert_reads("a,\nb,2\nc,1\n", [NAN, 2, 1], "--column", 2, "--header", "no")

    def test_names_above_units(self):
        for content in ("t,E\ns,kJ/mol\n0,2.5\n1,1.5\n", "t E\n(ps) [eV]\n0 2.5\n1 1.5\n", "t\tE\n-\t1/s\n0\t2.5\n1\t1.5\n",
                        "t;E\nseconds;°C\n0;2,5\n1;1,5\n", "# t E\n# ps eV\n0 2.5\n1 1.5\n", "# t E\nps eV\n0 2.5\n1 1.5\n"):
            for column in ("E", 2):
                self.assert_reads(content, [2.5, 1.5], "--column", column, remark="line ")
        self.assert_text_rejected("choose one of the columns 't', 'E'", "t,E\ns,eV\n0,2.5\n")
        self.assert_text_rejected("line 2: 'furlong,' may hold units or values", "t,E\nfurlong,\n0,2.5\n", "--column", "E")

    def test_names_in_a_comment_keep_columns_apart(self):
        for names in ("# step temp", "#step,temp", "% step, temp", "# step temp (K)", "# a run\n# step temp\n#"):
            content = names + "\n0 300.5\n1000 301.5\n2000 299.5\n"
            self.assert_rejected("choose one of the columns 'step', 'temp'", "histogram", self.file("in.dat", content))
            self.assert_reads(content, [300.5, 301.5, 299.5], "--column", "temp", remark="")
        self.assert_reads("Results\n# n,m,x\n200,100,373\n100,200,184\n", [373, 184], "--column", "x")
        self.assert_reads("# random matrix\n4 3\n2 1\n", [4, 3, 2, 1], "--skip", 1, remark="2 columns are read as one")
        self.assert_text_rejected("line 3: '# y x' names the columns in another order", "# x y\n1 2\n# y x\n3 4\n", "--column", "x")

    def test_header_and_skip(self):
        series = "0\n5.5\n7.5\n6.5\n"
        self.assert_reads(series, [5.5, 7.5, 6.5], "--header", "yes")
        self.assert_reads(series, [0, 5.5, 7.5, 6.5], remark="give --header yes")
        self.assert_reads(series, [0, 5.5, 7.5, 6.5], "--header", "no", remark="")
        self.assert_reads("3 1\n2 words\n400 500\n7 8\n", [8], "--skip", 2, "--header", "yes", "--column", 500)
        self.assert_text_rejected("line 1: 'x' is not a number", "x\n1\n", "--header", "no")
        self.assert_text_rejected("line 4: 'x' is not a number", "a\nb\n1\nx\n", "--skip", 2)
        self.assert_text_rejected("--skip leaves nothing of its 2 lines", "1\n2\n", "--skip", 2)
        self.assert_text_rejected("but line 1 seems to have them", "# x y\n1 2\n3 4\n", "--header", "yes", "--column", 1)

    def test_each_file_has_its_own_layout(self):
        self.assert_same(self.solution("4 1\n1 3\n", "0\n5.0\n4.0\n", "--header", "yes"), [1.0, 1.0])
        self.assert_same(self.solution("2\n0,1\n4,1\n1,3\n", "5\n4\n", "--matrix-skip", 1, "--matrix-header", "yes"), [1.0, 1.0])
        self.assert_same(self.result("solve", self.file("a.txt", "2 2\n4 1\n1 3\n"), "--skip", 1), [1.0, 1.0])
        flags = ["histogram", self.file("x.txt", "7 8\n0 0.5\n1 2\n"), "--bins", 2, "--header", "yes", "--column", 7, "--weights"]
        self.assert_same(self.result(*flags, "x.txt", "--weights-column", 8), [0.5, 2])
        self.assert_same(self.result(*flags, self.file("w.txt", "2\n3\n4\n"), "--weights-skip", 1), [3.0, 4])

    def test_what_is_taken_in_is_remarked(self):
        self.assert_reads('x,note\n2,"\n3,"\n1,a\n', [2, 1], "--column", "x", remark="line 2: '2,\"' opens a quote")
        self.assert_reads("n,x\na,2\nSum,2\nb,1\n", [2, 2, 1], "--column", "x", remark="line 3: the row 'Sum' is read")
        self.assert_reads("seed,4\nn,x\na,2\n", [2], "--column", "x", remark="the values start at line 3")
        self.assert_text_rejected("line 1201: '3' is in column 3", "1,2,\n" * 1200 + "1,2,3\n")


class Writers(Layout):
    def test_pandas_index(self):
        self.assert_same(self.solution("4 1\n1 3\n", ",b\n0,5.0\n1,4.0\n"), [1.0, 1.0])
        self.assert_same(self.solution(",0,1\n0,4,1\n1,1,3\n", ",b\n0,5\n1,4\n"), [1.0, 1.0])
        self.assert_same(self.solution(",p,q\np,4,1\nq,1,3\n", ",0\n0,5\n1,4\n"), [1.0, 1.0])
        self.assert_reads(",x\n0,2.5\n1,\n2,1.5\n", [2.5, NAN, 1.5], remark="left out as an index")
        self.assert_reads(",0,1\n0,5,7\n1,4,6\n", [7, 6], "--column", 1, remark="taken for the name of column 3")
        self.assert_text_rejected("line 1: '\"\"' has 1 cell but line 2 has 2", '""\na 4\n1 2\n')
        self.assert_text_rejected("line 1: ',2023,2024' may hold names or values", ",2023,2024\n5,1,2\n", "--column", 2)
        self.assert_reads(",2023,2024\n5,1,2\n", [2], "--column", 2024, "--header", "yes")

    def test_r(self):
        table = '"x" "y"\n"1" 0.5 10\n"2" NA 30\n"3" 0.1 20\n'
        for content in (table, table.replace(" ", "\t"), table.replace('"', ""), '"",' + table.replace(" ", ",")):
            self.assert_reads(content, [10, 30, 20], "--column", "y")
            self.assert_reads(content, [0.5, NAN, 0.1], "--column", "x")
        self.assert_reads('"x"\n"1" 2.5\n"2" -Inf\n', [2.5, -np.inf], remark="left out as an index")
        self.assert_text_rejected("choose one of the columns 'x', 'y'", table)
        self.assert_text_rejected("has 2 names but line 2 has 3 cells", "x y\n0.5 1 2\n0.7 3 4\n", "--column", "y")
        self.assert_same(self.solution('"V1" "V2"\n"1" 4 1\n"2" 1 3\n', '"","x"\n"1",5+5i\n"2",4+4i\n'), [1 + 1j, 1 + 1j])

    def test_fortran(self):
        self.assert_reads("  1.0000E+00\n  1.0000-100\n  2.0000E+00\n", [1, 1e-100, 2], remark="")
        self.assert_reads(" -0.25+101 .5-300\n Infinity NaN\n", [-0.25e101, 0.5e-300, np.inf, NAN])
        for cell in ("10-100", "1.5-10", "12.5-100"):
            self.assert_text_rejected(f"'{cell}' is not a number", f"1\n{cell}\n")
        for b in ("(1.5,-2.)\n(3,1.0-100)\n", " ( 1.5D0   , -2.0    )\n (3.0, 1e-100)\n", '"(1.5,-2)"\n"(3,1e-100)"\n'):
            self.assert_same(self.solution("1 0\n0 1\n", b), [1.5 - 2j, 3 + 1e-100j])
        for a in ("(0,2) (0,0)\n(0,0) (4.,0.)\n", "(0,2),(0,0)\n(0,0),(4.,0.)\n"):
            self.assert_same(self.solution(a, "2\n2\n"), [-1j, 0.5])

    def test_lammps_dump(self):
        frame = DUMP_FRAME.format(0, 4, "id type x y z") + "1 1 2.5 0 0\n2 1 0.5 0 0\n3 1 1.5 0 0\n4 1 3.5 0 0\n"
        self.assert_reads(frame, [2.5, 0.5, 1.5, 3.5], "--column", "x", remark="")
        self.assert_text_rejected("line 9: choose one of the columns 'id', 'type'", frame)
        two = frame + DUMP_FRAME.format(10, 1, "x id") + "-1 1\n"
        self.assert_reads(two, [2.5, 0.5, 1.5, 3.5, -1], "--column", "x", remark="its 2 frames")
        self.assert_reads(two, [-1], "--column", "x", "--skip", 13, remark="")
        self.assert_text_rejected("line 22: this table has other columns", two, "--column", 1)
        self.assert_text_rejected("line 13: '4 1 3' has 3 cells", frame[:-7], "--column", "x")

    def test_lammps_log(self):
        rows = "0 1.5 0.1\n10 1.25 0.2\n20 1.75 0.3\n"
        self.assert_reads("LAMMPS (2 Aug 2023)\nStep Temp Press\n" + rows + LOG_END, [1.5, 1.25, 1.75], "--column", "Temp",
                          remark="line 6: the table ends above 'Loop time")
        log = (LOG_START + "   Step   Temp   Press\n" + rows.replace("20", "WARNING: Bond too long\n20") + LOG_END +
               LOG_START + "Time Temp\n0.5 1\n")
        self.assert_reads(log, [1.5, 1.25, 1.75, 1], "--column", "Temp", remark="line 8: 'WARNING: Bond too long' is passed")
        self.assert_reads(log, [0.1, 0.2, 0.3], "--column", "Press", remark="tables that have no column 'Press'")

    def test_gromacs(self):
        legends = '@ view 0.15, 0.15, 0.75, 0.85\n@ legend length 2\n@ s0 legend "Potential"\n@ s1 legend "Kinetic En."\n'
        graph = GRAPH + legends + "0.0 -503.1 1 300\n1.0 -505.2 2 301\n2.0 -504.8 3 302\n"
        for column in (2, "potential"):
            self.assert_reads(graph, [-503.1, -505.2, -504.8], "--column", column, remark="")
        self.assert_reads(graph, [1, 2, 3], "--column", "Kinetic En.")
        self.assert_reads(GRAPH + "0 2\n&\n0 1\n&\n", [2, 1], "--column", "RMSD (nm)", remark="its 2 frames, runs or sets")
        self.assert_text_rejected("choose one of the columns 'Time (ps)', 'RMSD (nm)'", GRAPH + "0 2\n1 1\n")
        self.assert_reads("@TYPE xy\n@ legend on\n0 2\n1 1\n", [2, 1], "--column", 2, remark="")


main()
