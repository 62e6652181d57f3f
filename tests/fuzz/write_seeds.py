"""Writes a small file of each form, for the fuzzer to start from.

usage: write_seeds.py FOLDER
"""
import gzip
import pathlib
import sys

import numpy as np

folder = pathlib.Path(sys.argv[1])
table = np.arange(6).reshape(2, 3)
for number, array in enumerate([table.astype("u1"), np.asfortranarray(table.astype(">f4")), table * 1j, np.array(True)]):
    np.save(folder / f"{number}.npy", array)

texts = [
    'A title\n\nx,y,"a ""note"""\n1,2.5e3,a\n-3,nan,"b,\nc"\n',
    "sep=;\nx;y\r\n1,5;2\r\n;\r\n3;4D-2\r\n",
    "# x y\n18446744073709551615\t(1-2.5j)\n\u22120 inf\n",
    ',0,1\n0,NA,\n,,\n1,"",(1.5, 2) # note\n',
    '"x" "y"\n(s) (m)\n"1" 0.5-100 10 ! note\n#2 3 4\n',
    "ITEM: TIMESTEP\n0\nITEM: ATOMS id x\n1 2.5\nITEM: TIMESTEP\n1\nITEM: ATOMS x id\n0.5 1\n",
    "LAMMPS (1)\nStep x\n0 1.5\nWARNING: a\n1 2\nLoop time\nPer MPI rank memory\ny\n1\n",
    '@ xaxis label "t"\n@TYPE xy\n@ s0 legend "x"\n0 1.5\n&\n1 2\n',
    "%%MatrixMarket matrix coordinate complex hermitian\n% note\n2 2 2\n1 1 2 0\n2 1 0 4\n",
    "%%MatrixMarket matrix coordinate pattern general\n3 2 1\n3 1\n",
    "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n-9223372036854775807\n3\n",
]
for number, text in enumerate(texts):
    (folder / f"{number}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    for encoding in ("utf-8", "utf-16"):
        for padding in range(60):  # the length picks the flags
            (folder / f"{number}-{encoding}-{padding}.txt").write_bytes((text + " " * padding).encode(encoding))
