// What a reader is told besides the file.
#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>

#include "cli/io/unicode.hpp"

namespace tessel::cli {

enum class Decimal { unknown, point, comma };

/// What the numbers are for, which settles some doubts.
enum class Use {
  /// Values of one quantity, so that columns with names of their own must not be mixed.
  values,
  /// Every column, as it stands.
  table,
  /// In these two no value may be missing.
  right_hand_sides,
  /// A coordinate Matrix Market file stays sparse.
  square_matrix
};

/// Where the values are in one file of delimited text.
struct Layout {
  /// What the flags for this file start with, for messages.
  std::string flag_prefix = "--";
  /// A name, or a number from 1. Empty for all columns.
  std::string column = {};
  /// Whether the first row has the columns' names, if the user has said.
  std::optional<bool> header = {};
  /// Lines to pass over at the start.
  std::size_t skip = 0;

  [[nodiscard]] bool is_default() const { return column.empty() && !header && skip == 0; }
  [[nodiscard]] std::string flag(const char* name) const { return flag_prefix + name; }
};

struct ReadOptions {
  Layout layout;
  Decimal decimal = Decimal::unknown;
  /// ICU's name for the encoding of text. Empty to go by the byte-order mark.
  std::string encoding;
  Use use = Use::table;
  /// Told of all that was passed over, pooled or taken for something, unless null.
  std::ostream* remarks = nullptr;

  [[nodiscard]] bool is_for_a_solve() const { return use == Use::right_hand_sides || use == Use::square_matrix; }

  void remark(const std::string& place, const std::string& text) const {
    if (remarks != nullptr) {
      *remarks << printable(place + ": " + text) << '\n';
    }
  }
};

}  // namespace tessel::cli
