// Small steps on text. Lines end in LF, CRLF or CR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace tessel::cli {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

inline std::string_view first_line_of(std::string_view text) {
  return text.substr(0, std::find_if(text.begin(), text.end(), [](char c) { return is_line_end(c); }) - text.begin());
}

/// Removes the first line and its end from `text`, and returns the line.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = first_line_of(text);
  text.remove_prefix(line.size());
  text.remove_prefix(starts_with(text, "\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

inline std::size_t line_ends_in(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    count += is_line_end(text[i]) && text.substr(i, 2) != "\r\n" ? 1 : 0;
  }
  return count;
}

}  // namespace tessel::cli
