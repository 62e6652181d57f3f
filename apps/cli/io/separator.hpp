// Tells what separates the cells of delimited text.
#pragma once

#include <cstddef>
#include <string_view>

#include "cli/io/read_options.hpp"
#include "cli/io/rows.hpp"

namespace tessel::cli {

/// A table's form is told from this many of its first lines, not counting comments and empty ones.
inline constexpr std::size_t lines_sampled = 1000;

/// Lines such as 1,5 may hold one number or two. Unless something settles that, they are left whole.
char find_separator(std::string_view text, const ReadOptions& options);

}  // namespace tessel::cli
