// What a reader is told besides the file.
#pragma once

#include <iosfwd>
#include <string>

namespace tessel::cli {

enum class Decimal { unknown, point, comma };

/// What the numbers are for, which settles some doubts.
enum class Use {
  /// Values of one quantity, so that columns with names of their own must not be mixed.
  values,
  table,
  square_matrix
};

struct ReadOptions {
  /// A column of delimited text: its name, or its number from 1. Empty for all.
  std::string column;
  /// The flag that gives `column`, for messages.
  std::string column_flag = "--column";
  Decimal decimal = Decimal::unknown;
  Use use = Use::table;
  /// Told of lines that were taken for a title or for names, unless null.
  std::ostream* remarks = nullptr;
};

}  // namespace tessel::cli
