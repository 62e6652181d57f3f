#include "cli/io/sample.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "cli/io/message.hpp"
#include "cli/io/separator.hpp"

namespace tessel::cli {
namespace {

/// Python's csv module writes an empty row as "". Above a table's names that is no missing value.
void remove_spacers(std::vector<SampledRow>& rows) {
  const auto is_lone_quotes = [](const SampledRow& row) { return row.cells.size() == 1 && row.cells[0].text.empty(); };
  auto below_words = std::find_if(rows.begin(), rows.end(), [&](const SampledRow& row) {
    return !is_lone_quotes(row) && (row.tally.numbers > 0 || is_spoiled_number(row.cells[0].text));
  });
  while (below_words != rows.begin() && is_lone_quotes(below_words[-1])) {
    --below_words;
  }
  for (auto row = rows.begin(); row != below_words; ++row) {
    row->touches_above = row->touches_above && (row == rows.begin() || !is_lone_quotes(row[-1]));
  }
  rows.erase(std::remove_if(rows.begin(), below_words, is_lone_quotes), below_words);
}

std::vector<SampledRow> first_rows(Rows all) {
  std::vector<SampledRow> rows;
  std::vector<Row> comments;
  bool touches = true;
  for (std::size_t cells = 0; rows.size() < lines_sampled && cells <= 2 * most_cells_in_a_row && all.advance();) {
    const Row& row = all.row();
    if (row.kind == Row::Kind::filled) {
      rows.push_back({row, Tally(row.cells), std::exchange(touches, true), std::exchange(comments, {}), all.rest()});
      cells += row.cells.size();
      continue;
    }
    touches = false;
    if (row.kind == Row::Kind::comment && !starts_with(trimmed(row.text()), "@") &&
        words_of_comment(row.text()).find_first_not_of("-= \t") != std::string_view::npos) {
      comments.insert(comments.begin(), row);
      comments.resize(std::min<std::size_t>(comments.size(), 2));
    }
  }
  remove_spacers(rows);
  return rows;
}

/// 0 if no row has a value.
std::size_t commonest_width(const std::vector<SampledRow>& rows, std::size_t first) {
  std::map<std::size_t, std::size_t> votes{{0, 0}};
  for (std::size_t i = first; i < rows.size(); ++i) {
    if (rows[i].tally.numbers > 0) {
      votes[rows[i].cells.size()] += rows[i].tally.only_numbers() ? lines_sampled : 1;
    }
  }
  return std::max_element(votes.rbegin(), votes.rend(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

}  // namespace

Sample take_sample(const std::string& path, const Passage& passage, char separator, bool has_header) {
  Sample sample{first_rows(Rows(path, passage, separator, unknown_width))};
  if (sample.rows.empty()) {
    throw InputError(path, "it has only comments and empty lines");
  }
  sample.typical = has_header ? 1 : 0;
  sample.width = commonest_width(sample.rows, sample.typical);
  const std::string_view sampled = passage.text.substr(0, passage.text.size() - sample.rows.back().rest.text.size());
  const std::string_view below_comments = sampled.substr(sample.rows[0].onward.data() - sampled.data());
  const auto holds = [&](char marker) { return below_comments.find(marker) != std::string_view::npos; };
  if (holds('#') || holds('%') || holds('!')) {  // now their comments can be told from their cells
    sample.rows = first_rows(Rows(path, passage, separator, sample.width));
  }
  for (; sample.typical < sample.rows.size(); ++sample.typical) {
    if (const SampledRow& row = sample.rows[sample.typical];
        row.tally.numbers > 0 && row.cells.size() == sample.width) {
      return sample;
    }
  }
  const Row& last = sample.rows.back();
  if (has_header && sample.rows.size() == 1) {
    throw InputError(line_of(path, last.line), "there are no values below the names");
  }
  const bool grouped =
      std::any_of(last.cells.begin(), last.cells.end(), [](const Cell& cell) { return has_thousands(cell.text); });
  throw InputError(line_of(path, last.line),
                   "no number was found down to this line, " + excerpt(last.text()) +
                       (grouped ? "; a cell holds one number, with no separators between thousands"
                                : "; the formats are .npy, Matrix Market, PNG and delimited text"));
}

}  // namespace tessel::cli
