// Reads a text file line by line and word by word, and says where it went wrong.
#pragma once

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/io/file.hpp"

namespace tessel::cli {

class TextLines {
 public:
  TextLines(std::string path, std::string_view content) : path_(std::move(path)), rest_(content) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (rest_.substr(0, byte_order_mark.size()) == byte_order_mark) {
      rest_.remove_prefix(byte_order_mark.size());
    }
  }

  /// Moves to the next line that is not blank. Returns false at the end. Lines end in LF, CRLF or CR.
  bool advance() {
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
      const std::size_t end = std::min(rest_.size(), rest_.find_first_of("\r\n"));
      split(rest_.substr(0, end));
      rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end, 2) == "\r\n" ? 2 : 1)));
      ++number_;
    }
    return !words_.empty();
  }

  /// The first `max_words` words of the line.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::string place() const { return path_ + ": line " + std::to_string(number_); }
  [[nodiscard]] InputError error(const std::string& cause) const { return {place(), cause}; }

  /// A word as std::int64_t or double. A double may have Fortran's D exponent.
  template <class T>
  [[nodiscard]] T number(std::size_t index) const {
    const std::string_view word = words_[index];
    if constexpr (std::is_integral_v<T>) {
      T value = 0;
      const char* const end = word.data() + word.size();
      const bool plus = word.size() > 1 && word[0] == '+' && word[1] != '-';
      const auto parsed = std::from_chars(word.data() + (plus ? 1 : 0), end, value);
      if (parsed.ec != std::errc() || parsed.ptr != end) {
        throw error(excerpt(word) + " is not a 64-bit integer");
      }
      return value;
    } else {
      std::string text(word);
      if (const std::size_t exponent = text.find_first_of("dD"); exponent != std::string::npos) {
        text[exponent] = 'e';
      }
      char* end = nullptr;
      errno = 0;
      const double value = std::strtod(text.c_str(), &end);
      if (end != text.c_str() + text.size() || text.find_first_of("xX") != std::string::npos) {
        throw error(excerpt(word) + " is not a number" +
                    (text.find(',') != std::string::npos ? "; use a decimal point" : ""));
      }
      if (errno == ERANGE && std::isinf(value)) {
        throw error(excerpt(word) + " is too large for a double");
      }
      return value;
    }
  }

  static constexpr std::size_t max_words = 8;

 private:
  void split(std::string_view line) {
    for (std::size_t begin = line.find_first_not_of(" \t");
         begin != std::string_view::npos && words_.size() < max_words;) {
      const std::size_t end = line.find_first_of(" \t", begin);
      words_.push_back(line.substr(begin, end - begin));
      begin = line.find_first_not_of(" \t", end);
    }
  }

  std::string path_;
  std::string_view rest_;
  std::size_t number_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace tessel::cli
