// Writes results: as .npy if the path ends so, and otherwise as text with one row a line. Cells are separated by commas
// in .csv, by tabs in .tsv, and otherwise by a space.
#pragma once

#include <string>
#include <vector>

#include "cli/io/array.hpp"
#include "cli/io/file.hpp"

namespace tessel::cli {

/// Throws if a result could not be written there, so that a command can find out before it does the work.
void check_output(const std::string& path);

void write_array(const std::string& path, const Array& array);

/// Columns of one length. Text keeps the type of each; .npy gets a matrix of doubles.
void write_columns(const std::string& path, const std::vector<Elements>& columns);

/// The shortest digits that read back exactly. A complex number is written as Python does: 1-2.5j.
void write_text(const Array& array, char separator, const Sink& sink);

}  // namespace tessel::cli
