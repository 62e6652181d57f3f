// The first rows of delimited text, and the form that most of them have.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/io/rows.hpp"

namespace tessel::cli {

struct SampledRow : Row {
  Tally tally;
  /// Whether no empty row or comment comes between this and the row above.
  bool touches_above;
  /// The last two comments between them that have words, the nearer first.
  std::vector<Row> comments;
  /// What follows the row.
  Passage rest;
};

struct Sample {
  /// Those that are neither empty nor comments.
  std::vector<SampledRow> rows;
  /// The commonest among rows with values.
  std::size_t width = 0;
  /// The first of `rows` that has values and that width.
  std::size_t typical = 0;
};

/// Throws if there is no value. With `has_header`, the first row has no say in the form.
Sample take_sample(const std::string& path, const Passage& passage, char separator, bool has_header);

}  // namespace tessel::cli
