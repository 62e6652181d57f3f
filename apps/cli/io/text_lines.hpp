// Reads a text file line by line and word by word, and says where it went wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/io/message.hpp"
#include "cli/io/number.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {

class TextLines {
 public:
  TextLines(std::string path, std::string_view text) : path_(std::move(path)), rest_(text) {}

  /// Moves to the next line that is not blank. Returns false at the end.
  bool advance() {
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
      split(take_line(rest_));
      ++number_;
    }
    return !words_.empty();
  }

  /// The first `max_words` words of the line.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::string place() const { return line_of(path_, number_); }
  [[nodiscard]] InputError error(const std::string& cause) const { return {place(), cause}; }

  /// A word as std::int64_t, std::uint64_t or double.
  template <class T>
  [[nodiscard]] T number(std::size_t index) const {
    using Kind = Number::Kind;
    const std::string_view word = words_[index];
    const std::optional<Number> parsed = parse_number(word);
    if constexpr (std::is_integral_v<T>) {
      const bool whole = parsed && (parsed->kind <= Kind::unsigned_integer || word == "-0");
      if (!whole || (std::is_signed_v<T> ? parsed->kind == Kind::unsigned_integer : parsed->real < 0)) {
        throw error(excerpt(word) + (std::is_signed_v<T> ? " is not a" : " is not an unsigned") + " 64-bit integer");
      }
      return static_cast<T>(parsed->bits);
    } else {
      if (!parsed || parsed->mark == ',' || parsed->kind == Kind::complex) {
        throw error(excerpt(word) + " is not a number" +
                    (parsed && parsed->mark == ',' ? "; use a decimal point" : ""));
      }
      if (parsed->kind == Kind::too_large) {
        throw error(excerpt(word) + " is too large for a double");
      }
      return parsed->real;
    }
  }

  static constexpr std::size_t max_words = 8;

 private:
  void split(std::string_view line) {
    while (!(line = trimmed(line)).empty() && words_.size() < max_words) {
      const std::size_t end = std::find_if(line.begin(), line.end(), [](char c) { return is_blank(c); }) - line.begin();
      words_.push_back(line.substr(0, end));
      line.remove_prefix(end);
    }
  }

  std::string path_;
  std::string_view rest_;
  std::size_t number_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace tessel::cli
