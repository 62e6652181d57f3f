"""Writes a small file of each form, for the fuzzer to start from.

usage: write_seeds.py FOLDER
"""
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
    "%%MatrixMarket matrix coordinate complex hermitian\n% note\n2 2 2\n1 1 2 0\n2 1 0 4\n",
    "%%MatrixMarket matrix coordinate pattern general\n3 2 1\n3 1\n",
    "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n-9223372036854775807\n3\n",
]
for number, text in enumerate(texts):
    for encoding in ("utf-8", "utf-16"):
        for padding in range(15):  # the length picks the flags
            (folder / f"{number}-{encoding}-{padding}.txt").write_bytes((text + " " * padding).encode(encoding))
