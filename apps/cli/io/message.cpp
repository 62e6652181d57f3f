#include "cli/io/message.hpp"

#include <algorithm>

#include "cli/io/unicode.hpp"

namespace tessel::cli {

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::size_t length = std::min(text.size(), longest);
  while (length < text.size() && length > longest - 3 && (text[length] & 0xC0) == 0x80) {  // inside a UTF-8 character
    --length;
  }
  return "'" + printable(text.substr(0, length)) + (length < text.size() ? "...'" : "'");
}

std::string line_of(const std::string& path, std::size_t line) { return path + ": line " + std::to_string(line); }

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string describe(const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t extent : shape) {
    text += (text.empty() ? "" : " x ") + std::to_string(extent);
  }
  return text.empty() ? "a scalar" : text;
}

}  // namespace tessel::cli
