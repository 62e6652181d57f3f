// A number as text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tessel::cli {

struct Number {
  /// `unsigned_integer` is above int64's range, and `long_integer` outside every 64-bit range. -0 is `real`.
  enum class Kind { integer, unsigned_integer, long_integer, real, complex, too_large };

  Kind kind = Kind::real;
  /// The nearest double, for every kind.
  double real = 0;
  double imaginary = 0;
  /// Of a 64-bit integer, in two's complement.
  std::uint64_t bits = 0;
  /// The decimal mark: a point, a comma, or 0 for none.
  char mark = 0;
};

/// Takes 12, -1.5e3, 1,5, Fortran's 1.5D3 and 1.5-100, inf, nan, 1-2.5j, 1-2.5i, (1-2.5j) and (1,-2.5).
std::optional<Number> parse_number(std::string_view text);

/// Whether `text`, which gave `number`, is an integer that `number.real` does not equal.
bool is_rounded_integer(std::string_view text, const Number& number);

/// Whether the mark could be between thousands, as in 1,234 or 12.500.
bool may_be_thousands(std::string_view text);

}  // namespace tessel::cli
