#include "cli/io/table_form.hpp"

#include <algorithm>
#include <string>

namespace tessel::cli {

TableForm::TableForm(const Sample& sample, char separator)
    : rows_(sample.rows), typical_(rows_[sample.typical]), width_(sample.width), separator_(separator) {
  for (const Cell& cell : typical_.cells) {
    numeric_.push_back(width_ == 1 || is_value(cell.text));
  }
}

bool TableForm::fits(const Cells& cells) const {
  return cells.size() == width_ || (used_width(cells) <= width_ && used_width(cells) >= used_width(typical_.cells));
}

bool TableForm::starts_with_an_index() const {
  const std::size_t start = typical_.cells[0].text == "1" ? 1 : 0;
  std::size_t next = start;
  return !numeric_[0] || std::all_of(&typical_, rows_.data() + rows_.size(), [&](const SampledRow& row) {
    return row.cells[0].text == std::to_string(next++);
  });
}

bool TableForm::lacks_the_index(const Cells& cells, bool asked) const {
  if (cells.size() + 1 != width_ || used_width(typical_.cells) != width_) {
    return false;
  }
  const auto quoted = [](const Cell& cell) { return cell.quoted; };
  const bool as_r_quotes = std::all_of(cells.begin(), cells.end(), quoted) && quoted(typical_.cells[0]) &&
                           !std::all_of(typical_.cells.begin(), typical_.cells.end(), quoted);
  return as_r_quotes || (asked && is_blank(separator_) && starts_with_an_index());
}

Cells TableForm::as_names(Cells cells, bool asked) const {
  if (lacks_the_index(cells, asked)) {
    cells.insert(cells.begin(), Cell());
  }
  cells.resize(fits(cells) ? width_ : 0);
  return cells;
}

Cells TableForm::names_in_comment(const Row& comment) const {
  for (const char separator : {separator_, ',', blanks_separate}) {
    const std::string_view words = words_of_comment(comment.text());
    Cells cells = cells_of(separator == '\t' ? trimmed(words) : words, separator, width_);
    if (separator == blanks_separate && !fits(cells)) {
      const auto bracketed = [](const Cell& cell) { return has_any_of(cell.text.substr(0, 1), "(["); };
      cells.erase(std::remove_if(cells.begin(), cells.end(), bracketed), cells.end());
    }
    const auto holds_a_comma = [](const Cell& cell) { return has_any_of(cell.text, ","); };
    const bool cut_wrongly = separator == blanks_separate && std::any_of(cells.begin(), cells.end(), holds_a_comma) &&
                             fits(cells_of(words, ','));
    if (fits(cells) && !cut_wrongly) {
      cells.resize(width_);
      return cells;
    }
  }
  return {};
}

bool TableForm::are_units(const Cells& cells) const {
  bool any = false;
  for (std::size_t i = 0; i < std::min(cells.size(), width_); ++i) {
    const std::string_view text = cells[i].text;
    const bool unit = numeric_[i] && is_unit(text);
    if (!unit && text != "-" && (is_value(text) || is_spoiled_number(text))) {
      return false;
    }
    any = any || unit;
  }
  return any && cells.size() <= width_;
}

bool TableForm::lacks_its_numbers(const Cells& cells) const {
  for (std::size_t i = 0; i < width_ && cells.size() == width_; ++i) {
    if (numeric_[i] && !cells[i].text.empty()) {
      return false;
    }
  }
  return cells.size() == width_;
}

bool TableForm::has_the_pattern(const Cells& cells) const {
  bool any = false;
  for (std::size_t i = 0; i < std::min(cells.size(), width_); ++i) {
    if (numeric_[i] && !is_value(cells[i].text) && !is_overfull_field(cells[i].text)) {
      return false;
    }
    any = any || numeric_[i];
  }
  return any;
}

}  // namespace tessel::cli
