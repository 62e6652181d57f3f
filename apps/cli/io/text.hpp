// Small steps on text. Lines end in LF, CRLF or CR.
#pragma once

#include <strings.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace tessel::cli {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

inline bool has_any_of(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

/// For ASCII words, in any letter case.
inline bool is_keyword(std::string_view text, std::string_view word) {
  return text.size() == word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0;
}

inline bool is_any_keyword(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return is_keyword(text, word); });
}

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

/// The end of a file, or some part of it.
struct Passage {
  std::string_view text;
  /// The number of its first line.
  std::size_t line = 1;

  std::string_view take() {
    ++line;
    return take_line(text);
  }
};

inline std::size_t line_ends_in(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    count += is_line_end(text[i]) && text.substr(i, 2) != "\r\n" ? 1 : 0;
  }
  return count;
}

}  // namespace tessel::cli
