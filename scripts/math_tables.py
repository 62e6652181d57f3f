#!/usr/bin/env python3
"""Prints lib/include/tessel/detail/math/tables.hpp. It needs mpmath.

usage: scripts/math_tables.py | clang-format-14 --assume-filename=tables.hpp | diff - lib/include/tessel/detail/math/tables.hpp
"""

import textwrap

import mpmath as mp

mp.mp.prec = 300


def literal(x) -> str:
    if abs(x) < mp.ldexp(1, -200):
        return "0"
    significand, exponent = float(x).hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}"


def braces(values) -> str:
    return "{" + ", ".join(map(literal, values)) + "}"


def multiple(x, exponent: int):
    """The nearest multiple of 2^exponent."""
    return mp.ldexp(mp.nint(mp.ldexp(x, -exponent)), exponent)


def split(x, bits: int) -> list:
    head = multiple(x, mp.frexp(x)[1] - bits)
    return [head, x - head]


def interpolate(f, low, high, terms: int) -> list:
    """The polynomial that equals f at the Chebyshev nodes of [low, high], from its constant term up."""
    return mp.chebyfit(f, [low, high], terms)[::-1]


def secant(f, centre):
    """(f(centre + d) - f(centre)) / d, whose fit keeps the relative error small where f(centre) is 0."""
    return lambda d: (f(centre + d) - f(centre)) / d if abs(d) > 1e-40 else mp.diff(f, centre)


def table(name: str, comment: str, columns: list) -> None:
    """By columns, so that the lanes of a warp read few cache lines."""
    print(f"/// {comment}\nstruct {name} {{\n  static constexpr int columns = {len(columns)};\n")
    print("  TESSEL_FUNCTION static double at(int column, u64 row) {")
    print(f"    // clang-format off\n    static constexpr double values[columns][{len(columns[0])}] = {{")
    for column in columns:
        print(textwrap.fill(braces(column) + ",", 120, initial_indent=" " * 6, subsequent_indent=" " * 7,
                            break_on_hyphens=False))
    print("    };\n    // clang-format on")
    print("    return values[column][row];\n  }\n};\n")


def series(name: str, comment: str, values: list) -> None:
    print(f"/// {comment}\nstruct {name} {{\n  static constexpr int terms = {len(values)};\n")
    print("  TESSEL_FUNCTION static constexpr double coefficient(int k) {")
    print(f"    constexpr double values[terms] = {braces(values)};\n    return values[k];\n  }}\n}};\n")


def log_row(row: int) -> list:
    centre = mp.mpf(row + 181) / 256 if row < 75 else mp.mpf(row + 53) / 128
    # Just below 1, a factor of 1 leaves the smaller remainder.
    factor = 1 if row == 74 else multiple(1 / centre, -7 if centre < 1 else -8)
    head = multiple(-mp.log(factor), -32)
    return [factor, head, -mp.log(factor) - head, -mp.log(factor, 2)]


def log_rest(first: int):
    return lambda r: mp.fsum((-1) ** (k + 1) * r ** (k - first) / k for k in range(first, 40))


def pieces(name: str, f, per_unit: int, end: int, float_degree: int, double_degree: int) -> None:
    reach = mp.mpf(1) / (2 * per_unit)
    for_float, for_double = [], []
    for row in range(per_unit * end + 1):
        centre = mp.mpf(row) / per_unit
        for_float.append([f(centre), *interpolate(secant(f, centre), -reach, reach, float_degree)])
        slope, *rest = interpolate(secant(f, centre), -reach, reach, double_degree)
        for_double.append([*split(f(centre), 53), *split(slope, 26), *rest])
    about = f"{name.lower()}(row / {per_unit} + d) in powers of d, for |d| up to 1/{2 * per_unit}."
    table(f"{name}ForFloat", about, list(zip(*for_float)))
    table(f"{name}ForDouble", "The same. The first two terms have a head and a tail, and the second's head is short.",
          list(zip(*for_double)))


print("""\
// Tables and polynomials, as scripts/math_tables.py prints them. Each polynomial equals its function at the Chebyshev
// nodes of its range, in 300-bit arithmetic. Results depend on every number here for ever.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::math {
""")
table("LogTable", "A factor of at most 8 bits that takes the row's significands near 1; minus its logarithm, as a multiple "
      "of 2^-32 and a tail; and the same to base 2. Rows are 1/256 apart from 181/256 to 1, and then 1/128 apart.",
      list(zip(*map(log_row, range(128)))))
series("BinaryLogSlope", "log2(1 + r) / r, for |r| up to 0.006.",
       interpolate(lambda r: log_rest(1)(r) / mp.ln2, -0.006, 0.006, 4))
series("LogRest", "(log(1 + r) - r + r^2 / 2) / r^3, for the same r.", interpolate(log_rest(3), -0.006, 0.006, 6))
series("Log1pRest", "(log(1 + x) - x) / x^2, for |x| up to 1/16.", interpolate(log_rest(2), -0.0625, 0.0625, 10))
powers = [2 ** (mp.mpf(row) / 128) for row in range(128)]
table("ExpTable", "2^(row / 128), as a short head and a tail; and as one double.",
      list(zip(*([*split(power, 26), power] for power in powers))))
series("CbrtEstimate", "The cube root from 1 to 2, to 16 bits.", interpolate(mp.cbrt, 1, 2, 5))
pieces("Erf", mp.erf, per_unit=4, end=6, float_degree=6, double_degree=12)
pieces("Atan", mp.atan, per_unit=16, end=1, float_degree=5, double_degree=10)
print("}  // namespace tessel::detail::math")
