#include "cli/io/cells.hpp"

#include <algorithm>
#include <string>

#include "cli/io/number.hpp"
#include "cli/io/rows.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

bool stands_for_no_value(std::string_view text) {
  return is_any_keyword(text, {"na", "n/a", "<na>", "null", "none", "missing", "-", "--", "?", "."});
}

bool is_unit_symbol(std::string_view text) {
  const std::initializer_list<std::string_view> symbols{"m", "s",  "g", "K",   "A",   "V",  "J",  "W",   "N",
                                                        "C", "Pa", "L", "mol", "bar", "eV", "Hz", "cal", "rad"};
  const auto is_symbol = [&](std::string_view word) {
    return std::find(symbols.begin(), symbols.end(), word) != symbols.end();
  };
  return is_symbol(text) || (has_any_of(text.substr(0, 1), "fpnumchkMGT") && is_symbol(text.substr(1)));
}

bool is_unit_word(std::string_view text) {
  return is_any_keyword(
      text, {"sec",    "second", "min",   "minute", "h",   "hour",     "day",   "year",    "meter", "metre", "gram",
             "kelvin", "degC",   "deg",   "degree", "atm", "angstrom", "bohr",  "hartree", "Ry",    "Ha",    "a.u.",
             "amu",    "volt",   "joule", "watt",   "ppm", "dB",       "count", "percent", "byte"});
}

}  // namespace

bool is_value(std::string_view text) { return text == "NA" || parse_number(text).has_value(); }

bool is_spoiled_number(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.size(), text.find_first_not_of("+-.($<>~' ")), 3);
  const bool wide_digit = start >= "\xEF\xBC\x90" && start <= "\xEF\xBC\x99";
  return (!start.empty() && is_digit(start[0])) || wide_digit || (starts_with(text, "#") && !is_comment(text)) ||
         stands_for_no_value(text) || is_overfull_field(text);
}

bool is_overfull_field(std::string_view text) {
  const bool cooperative_kernel = text.find('.') < text.rfind('-') && text.rfind('-') != std::string_view::npos;
  return text.find_first_not_of("0123456789.+-*ED") == std::string_view::npos &&
         (has_any_of(text, "*") || cooperative_kernel);
}

bool has_thousands(std::string_view text) {
  std::string digits(text.substr(0, 64));
  constexpr std::string_view between_thousands = ".,' \xC2\xA0\xE2\x80\xAF";
  const auto groups = [&](char c) { return between_thousands.find(c) != std::string_view::npos; };
  digits.erase(std::remove_if(digits.begin(), digits.end(), groups), digits.end());
  const std::optional<Number> bare = parse_number(digits);
  return bare && bare->kind == Number::Kind::integer && !parse_number(text);
}

bool is_unit(std::string_view text) {
  const bool bracketed =
      text.size() > 2 && has_any_of(text.substr(0, 1), "([") && has_any_of(text.substr(text.size() - 1), ")]");
  const std::string_view unit = bracketed ? text.substr(1, text.size() - 2) : text;
  if (starts_with(unit, "1/") && unit.size() > 2 && !is_digit(unit[2])) {
    return true;
  }
  if (unit.empty() || is_spoiled_number(unit) || is_value(unit)) {
    return false;
  }
  const std::string_view first = unit.substr(0, unit.find_first_of("/^*- 0123456789"));
  const bool degree_micro_or_angstrom =
      unit.size() <= 4 && has_any_of(unit.substr(0, 1), "\xB0\xB5\xC2\xC3\xC5\xCE") && !has_any_of(unit, "aeiou");
  return bracketed || unit == "%" || degree_micro_or_angstrom || is_unit_symbol(first) || is_unit_word(first) ||
         (first.size() > 3 && first.back() == 's' && is_unit_word(first.substr(0, first.size() - 1)));
}

bool names_a_total(std::string_view text) {
  return is_any_keyword(text.substr(0, text.find(':')),
                        {"total", "totals", "subtotal", "grand total", "sum", "mean", "average"});
}

std::size_t used_width(const std::vector<Cell>& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), [](const Cell& cell) { return !cell.text.empty(); });
}

Tally::Tally(const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) {
    const bool lone_quotes = cells.size() == 1 && cell.quoted && cell.text.empty();
    filled += lone_quotes || !cell.text.empty() ? 1 : 0;
    numbers += lone_quotes || is_value(cell.text) ? 1 : 0;
  }
}

}  // namespace tessel::cli
