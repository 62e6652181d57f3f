#include "cli/io/separator.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "cli/io/number.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

/// A tie goes to the earlier, since the later are more often found inside a cell.
constexpr std::array<char, 5> candidates{'\t', ';', ',', blanks_separate, nothing_separates};

struct Vote {
  std::size_t candidate = 0;
  std::size_t weight = 0;
};

/// A line votes for the separator that finds the most numbers in it. Titles hold numbers among their words too, so
/// a line of numbers alone counts for most, and words among blanks for least.
Vote vote_of(std::string_view line, Decimal decimal) {
  constexpr std::size_t for_numbers_alone = 32;
  constexpr std::size_t for_cells = 16;
  constexpr std::size_t for_words = 1;
  Vote vote;
  std::size_t most_numbers = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const char separator = candidates[i];
    const std::vector<Cell> cells = cells_of(line, separator);
    if ((separator != nothing_separates && cells.size() < 2) || (separator == ',' && decimal == Decimal::comma)) {
      continue;
    }
    const Tally tally(cells);
    if (tally.only_numbers()) {
      return {i, for_numbers_alone};
    }
    if (tally.numbers > most_numbers && (separator != blanks_separate || most_numbers == 0)) {
      most_numbers = tally.numbers;
      vote = {i, separator == blanks_separate ? for_words : for_cells};
    }
  }
  return vote;
}

/// The start of a long line, up to a separator, so that no number is cut.
std::string_view start_of(std::string_view line) {
  constexpr std::size_t enough = 4096;
  return line.size() <= enough ? line : line.substr(0, std::min(enough, line.find_last_of("\t; ", enough)));
}

/// Whether lines that may hold one number or two are known to hold two.
bool two_are_expected(const ReadOptions& options, std::string_view line_above) {
  const Tally above(cells_of(line_above, ','));
  return options.decimal == Decimal::point || options.use == Use::square_matrix || column_number(options.column) == 2 ||
         (above.filled == 2 && above.numbers == 0);
}

}  // namespace

Tally::Tally(const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) {
    filled += cell.text.empty() ? 0 : 1;
    numbers += parse_number(cell.text) ? 1 : 0;
  }
}

std::size_t column_number(std::string_view column) {
  std::size_t number = 0;
  const char* const end = column.data() + column.size();
  return std::from_chars(column.data(), end, number).ptr == end ? number : 0;
}

char find_separator(std::string_view text, const ReadOptions& options) {
  std::array<std::size_t, candidates.size()> weights{};
  bool commas_may_be_decimal = true;
  bool above_the_numbers = true;
  std::string_view line_above;
  for (std::size_t sampled = 0; sampled < lines_sampled && !text.empty();) {
    const std::string_view line = start_of(take_line(text));
    if (trimmed(line).empty()) {
      continue;
    }
    sampled += is_comment(line) ? 0 : 1;
    const Vote vote = is_comment(line) ? Vote() : vote_of(line, options.decimal);
    weights[vote.candidate] += vote.weight;
    const bool whole = parse_number(trimmed(line)).has_value();
    commas_may_be_decimal = commas_may_be_decimal && (candidates[vote.candidate] != ',' || whole);
    above_the_numbers = above_the_numbers && !whole;
    line_above = above_the_numbers && !starts_with(trimmed(line), "# ") ? line : line_above;
  }
  auto* const best = std::max_element(weights.begin(), weights.end());
  const char separator = candidates[best - weights.begin()];
  const bool in_doubt = separator == ',' && commas_may_be_decimal && !two_are_expected(options, line_above);
  return *best == 0 || in_doubt ? nothing_separates : separator;
}

}  // namespace tessel::cli
