// Chooses the columns of a table to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/read_options.hpp"
#include "cli/io/table.hpp"

namespace tessel::cli {

/// The number that `column` spells, or 0 if it is a name.
std::size_t column_number(std::string_view column);

/// The columns that have this name: exactly if any do, and otherwise as nearly as any do.
std::vector<std::size_t> columns_named(const std::vector<Cell>& names, std::string_view wanted);

/// "column 2", or "column 2 ('x')".
std::string describe_column(const Table& table, std::size_t column);

/// The column that was asked for, or else all but an index and those that are empty and have no name.
std::vector<std::size_t> choose_columns(const std::string& path, const Table& table, const ReadOptions& options);

}  // namespace tessel::cli
