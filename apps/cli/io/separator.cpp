#include "cli/io/separator.hpp"

#include <algorithm>
#include <array>

#include "cli/io/columns.hpp"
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

/// Such as 1,234.5 or -12,000,000.
bool is_grouped(std::string_view line) {
  const std::string_view whole_part = line.substr(0, line.find('.'));
  const std::size_t comma = whole_part.find(',');
  bool in_threes = comma <= 4 && (whole_part.size() - comma) % 4 == 0;
  for (std::size_t i = comma; in_threes && i < whole_part.size(); ++i) {
    in_threes = (i - comma) % 4 == 0 ? whole_part[i] == ',' : is_digit(whole_part[i]);
  }
  return in_threes && has_thousands(line);
}

/// Whether lines that may hold one number or two are known to hold two.
bool two_are_expected(const ReadOptions& options, std::string_view line_above) {
  const std::vector<Cell> names = cells_of(line_above, ',');
  return options.decimal == Decimal::point || options.use == Use::square_matrix ||
         column_number(options.layout.column) == 2 || (used_width(names) == 2 && Tally(names).numbers == 0);
}

}  // namespace

char find_separator(std::string_view text, const ReadOptions& options) {
  std::array<std::size_t, candidates.size()> weights{};
  bool commas_may_be_inside = true;
  bool above_the_numbers = true;
  std::string_view line_above;
  for (std::size_t sampled = 0; sampled < lines_sampled && !text.empty();) {
    const std::string_view line = start_of(take_line(text));
    if (line.find_first_not_of(" \t,;") == std::string_view::npos) {
      continue;
    }
    sampled += is_comment(line) ? 0 : 1;
    const Vote vote = is_comment(line) ? Vote() : vote_of(line, options.decimal);
    weights[vote.candidate] += vote.weight;
    const bool below_one_name = !line_above.empty() && !has_any_of(line_above, ",") && !is_comment(line_above) &&
                                options.use == Use::values && options.layout.column.empty();
    const bool whole =
        Tally(cells_of(line, nothing_separates)).only_numbers() || (below_one_name && is_grouped(trimmed(line)));
    commas_may_be_inside = commas_may_be_inside && (candidates[vote.candidate] != ',' || whole);
    above_the_numbers = above_the_numbers && !whole;
    line_above = above_the_numbers && !starts_with(trimmed(line), "# ") ? line : line_above;
  }
  auto* const best = std::max_element(weights.begin(), weights.end());
  const char separator = candidates[best - weights.begin()];
  const bool in_doubt = separator == ',' && commas_may_be_inside && !two_are_expected(options, line_above);
  return *best == 0 || in_doubt ? nothing_separates : separator;
}

}  // namespace tessel::cli
