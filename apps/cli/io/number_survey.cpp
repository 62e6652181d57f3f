#include "cli/io/number_survey.hpp"

namespace tessel::cli {

InputError NumberSurvey::error(const Sighting& cell, const std::string& cause) const {
  return {line_of(path_, cell.line), excerpt(cell.text) + " " + cause};
}

InputError NumberSurvey::rounding_error() const {
  const Sighting& cause = not_64_bit_ ? not_64_bit_ : negative_;
  const std::string culprit = cause.text.empty() ? "the empty cell" : excerpt(cause.text);
  return error(rounded_, (cause.text.data() == rounded_.text.data()
                              ? "has more than 64 bits, so it would be rounded"
                              : "would be rounded, since " + culprit + " on line " + std::to_string(cause.line) +
                                    " makes the values doubles") +
                             "; add .0 to allow that");
}

void NumberSurvey::note_mark(std::size_t line, const Cell& cell, bool comma) {
  MarkUse& use = comma ? commas_ : points_;
  const MarkUse& other = comma ? points_ : commas_;
  use.first.note(true, line, cell.text);
  const bool has_the_mark = has_any_of(cell.text, comma ? "," : ".");  // (1,5) has not, and may be a negative amount
  use.is_decimal = use.is_decimal || (has_the_mark && !may_be_thousands(cell.text));
  const Sighting here{line, cell.text};
  if (decimal_ == (comma ? Decimal::point : Decimal::comma)) {
    throw error(here, comma ? "has a comma, but --decimal is point" : "needs a decimal point, but --decimal is comma");
  }
  if (other.first) {
    throw error(here, std::string(comma ? "has a decimal comma" : "needs a decimal point") + " but " +
                          excerpt(other.first.text) + " on line " + std::to_string(other.first.line) +
                          " does not; use one decimal mark, and none between thousands");
  }
  if (comma && comma_may_separate_ && !cell.quoted && decimal_ == Decimal::unknown) {
    throw error(here, "may be one number or two; give --decimal comma for one, or --decimal point for two");
  }
}

void NumberSurvey::check_thousands(const MarkUse& use, const std::string& mark, bool unusual) const {
  if (use.first && !use.is_decimal && unusual && decimal_ == Decimal::unknown) {
    throw error(use.first, starts_with(use.first.text, "(")
                               ? "may be complex or a negative amount; give --decimal point, or write a minus sign"
                               : "may have a decimal " + mark + " or one between thousands; give --decimal " + mark +
                                     ", or save it with no separators between thousands");
  }
}

}  // namespace tessel::cli
