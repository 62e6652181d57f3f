#include "cli/io/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

using Kind = Number::Kind;

bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
}

/// The commonest spellings, such as 12 and -1.5e3, which need none of the steps below. Nothing for any other.
std::optional<Number> parse_plain_number(std::string_view text) {
  const bool minus = starts_with(text, "-");
  std::size_t end = minus ? 1 : 0;
  std::uint64_t whole = 0;
  for (; end < text.size() && is_digit(text[end]); ++end) {
    whole = 10 * whole + (text[end] - '0');
  }
  if (end == text.size()) {
    const bool fits = end > 0 && end <= std::numeric_limits<std::int64_t>::digits10 && !minus;
    return fits ? std::optional(Number{Kind::integer, static_cast<double>(whole), 0, whole}) : std::nullopt;
  }
  double value = 0;
  const char* const last = text.data() + text.size();
  if (text[end] == '.') {
    if (const auto parsed = std::from_chars(text.data(), last, value); parsed.ec == std::errc() && parsed.ptr == last) {
      return Number{Kind::real, value, 0, 0, '.'};
    }
  }
  return std::nullopt;
}

/// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  if (starts_with(text, typeset_minus)) {
    text.remove_prefix(typeset_minus.size());
    return true;
  }
  const bool minus = starts_with(text, "-");
  text.remove_prefix(minus || starts_with(text, "+") ? 1 : 0);
  return minus;
}

/// `text` is in C's spelling, with no sign.
std::optional<Number> parse_magnitude(std::string_view text) {
  Number number;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number.real);
  if (parsed.ec == std::errc::invalid_argument || parsed.ptr != text.data() + text.size() || text[0] == '-') {
    return std::nullopt;
  }
  if (parsed.ec == std::errc::result_out_of_range) {  // which does not say at which end
    number.real = std::strtod(std::string(text).c_str(), nullptr);
    number.kind = std::isinf(number.real) ? Kind::too_large : Kind::real;
  }
  number.mark = text.find('.') != std::string_view::npos ? '.' : '\0';
  return number;
}

/// Fortran drops the E from an exponent of three digits, as in 0.15-100.
bool has_bare_exponent(std::string_view text) {
  const std::size_t sign = text.size() - 4;
  return text.size() >= 6 && text.find('.') <= 1 && is_digit(text[sign - 1]) &&
         (text[sign] == '+' || text[sign] == '-') && text[sign + 1] != '0' && all_digits(text.substr(sign + 1));
}

/// With a decimal comma or one of Fortran's exponents. A comma needs a digit on each side, or it would pass for "1," in
/// a list.
std::optional<Number> parse_respelled(std::string_view text) {
  const std::size_t comma = text.find(',');
  const bool has_comma = comma != std::string_view::npos;
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.') || (has_comma && !all_digits(text.substr(comma + 1, 1)))) {
    return std::nullopt;
  }
  std::string spelled(text);
  for (char& c : spelled) {
    c = c == 'd' || c == 'D' ? 'e' : c;
    c = c == ',' ? '.' : c;
  }
  if (has_bare_exponent(text)) {
    spelled.insert(spelled.size() - 4, 1, 'e');
  }
  std::optional<Number> number = parse_magnitude(spelled);
  if (number && has_comma) {
    number->mark = ',';
  }
  return number;
}

std::optional<Number> parse_real_number(std::string_view text) {
  const bool minus = take_sign(text);
  std::uint64_t magnitude = 0;
  const auto whole = std::from_chars(text.data(), text.data() + text.size(), magnitude);
  const bool is_integer = !text.empty() && whole.ptr == text.data() + text.size();
  constexpr std::uint64_t largest_signed = std::numeric_limits<std::int64_t>::max();
  if (is_integer && whole.ec == std::errc() && !minus) {
    return Number{magnitude > largest_signed ? Kind::unsigned_integer : Kind::integer, static_cast<double>(magnitude),
                  0, magnitude};
  }
  if (is_integer && whole.ec == std::errc() && magnitude <= largest_signed + 1) {
    return Number{magnitude == 0 ? Kind::real : Kind::integer, -static_cast<double>(magnitude), 0, -magnitude};
  }
  std::optional<Number> number = parse_magnitude(text);
  if (!number) {
    number = parse_respelled(text);
  }
  if (number) {
    number->real = minus ? -number->real : number->real;
    number->kind = is_integer && number->kind == Kind::real ? Kind::long_integer : number->kind;
  }
  return number;
}

std::optional<Number> complex_of(const std::optional<Number>& real, const std::optional<Number>& imaginary) {
  if (!real || !imaginary) {
    return std::nullopt;
  }
  const bool too_large = real->kind == Kind::too_large || imaginary->kind == Kind::too_large;
  return Number{too_large ? Kind::too_large : Kind::complex, real->real, imaginary->real, 0,
                real->mark != 0 ? real->mark : imaginary->mark};
}

/// What is inside the brackets of (1.5,2). Its comma leaves only the point for a decimal mark.
std::optional<Number> parse_pair(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || comma != text.rfind(',')) {
    return std::nullopt;
  }
  std::optional<Number> number =
      complex_of(parse_real_number(trimmed(text.substr(0, comma))), parse_real_number(trimmed(text.substr(comma + 1))));
  if (number) {
    number->mark = '.';
  }
  return number;
}

std::optional<Number> parse_complex_number(std::string_view text) {
  const bool bracketed = starts_with(text, "(") && text.back() == ')';
  text = bracketed ? text.substr(1, text.size() - 2) : text;
  if (text.empty() || (text.back() != 'j' && text.back() != 'i')) {
    return bracketed ? parse_pair(text) : std::nullopt;
  }
  text.remove_suffix(1);
  std::size_t sign = text.find_last_of("+-");
  if (sign != std::string_view::npos && sign > 0 && text.substr(sign - 1, 1).find_first_of("eEdD") == 0) {
    sign = text.find_last_of("+-", sign - 1);
  }
  sign = sign == std::string_view::npos ? 0 : sign;
  return complex_of(sign == 0 ? Number() : parse_real_number(text.substr(0, sign)),
                    parse_real_number(text.substr(sign)));
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  std::optional<Number> number = parse_plain_number(text);
  if (!number) {
    number = parse_real_number(text);
  }
  if (!number) {
    number = parse_complex_number(text);
  }
  return number;
}

bool is_rounded_integer(std::string_view text, const Number& number) {
  constexpr double first_gap = 0x1p53;
  if (number.kind > Kind::long_integer || std::abs(number.real) < first_gap) {
    return false;
  }
  char digits[std::numeric_limits<double>::max_exponent10 + 1];
  const char* const end =
      std::to_chars(digits, digits + sizeof digits, std::abs(number.real), std::chars_format::fixed, 0).ptr;
  return text.substr(text.find_first_of("123456789")) != std::string_view(digits, end - digits);
}

bool may_be_thousands(std::string_view text) {
  take_sign(text);
  const std::size_t mark = text.size() - 4;
  return text.size() >= 5 && text.size() <= 7 && text[0] != '0' && all_digits(text.substr(0, mark)) &&
         (text[mark] == '.' || text[mark] == ',') && all_digits(text.substr(mark + 1));
}

}  // namespace tessel::cli
