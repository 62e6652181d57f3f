#include "cli/io/unicode.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <locale>
#include <memory>
#include <stdexcept>

#include "cli/io/file.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

struct CloseConverter {
  void operator()(iconv_t converter) const { iconv_close(converter); }
};

/// Appends as much as is valid to `result`, and says whether that was all.
bool convert(std::string_view text, const char* from, const char* to, std::string& result) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw std::runtime_error(std::string("this system cannot convert ") + from + " to " + to);
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, CloseConverter> converter(opened);
  char* in = const_cast<char*>(text.data());  // iconv only reads it
  std::size_t in_left = text.size();
  std::array<char, 1 << 16> block;
  while (in_left > 0) {
    char* out = block.data();
    std::size_t out_left = block.size();
    const bool failed = iconv(opened, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    result.append(block.data(), out);
    if (failed) {
      return false;
    }
  }
  return true;
}

std::wstring characters_of(std::string_view text) {
  std::string bytes;
  if (std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte > 0x7F; }) &&
      convert(text, "UTF-8", "WCHAR_T", bytes)) {
    std::wstring characters(bytes.size() / sizeof(wchar_t), L'\0');
    std::memcpy(characters.data(), bytes.data(), bytes.size());
    return characters;
  }
  const auto* const latin = reinterpret_cast<const unsigned char*>(text.data());
  return {latin, latin + text.size()};
}

bool is_unsafe(wchar_t c) {
  const bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
  const bool breaks_or_reverses_a_line = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return control || breaks_or_reverses_a_line || c == 0xFFFE || c == 0xFFFF || c > 0x10FFFF;
}

/// One that knows the letters of all scripts, whatever the user's own is.
std::locale unicode_locale() {
  try {
    return std::locale("C.UTF-8");
  } catch (const std::runtime_error&) {
    return std::locale::classic();
  }
}

}  // namespace

std::optional<std::string> recoded(const std::string& path, std::string_view content) {
  using std::string_view_literals::operator""sv;
  for (const auto& [mark, encoding] : {std::pair{"\xFF\xFE\0\0"sv, "UTF-32LE"}, std::pair{"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                       std::pair{"\xFF\xFE"sv, "UTF-16LE"}, std::pair{"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (starts_with(content, mark)) {
      std::string text;
      if (!convert(content.substr(mark.size()), encoding, "UTF-8", text)) {
        throw InputError(line_of(path, 1 + line_ends_in(text)),
                         std::string("the ") + encoding + " text is cut or damaged");
      }
      return text;
    }
  }
  return std::nullopt;
}

std::wstring visible_characters(std::string_view text) {
  std::wstring characters = characters_of(text);
  std::replace_if(characters.begin(), characters.end(), is_unsafe, L'?');
  return characters;
}

std::string printable(std::string_view text) {
  const std::wstring characters = visible_characters(text);
  std::string result;
  convert({reinterpret_cast<const char*>(characters.data()), characters.size() * sizeof(wchar_t)}, "WCHAR_T", "UTF-8",
          result);
  return result;
}

bool equal_but_for_case(std::string_view a, std::string_view b) {
  constexpr std::size_t longest_character = 4;
  if (a.size() > longest_character * b.size() || b.size() > longest_character * a.size()) {
    return false;
  }
  static const std::locale locale = unicode_locale();
  const std::wstring left = characters_of(a);
  const std::wstring right = characters_of(b);
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](wchar_t x, wchar_t y) { return std::toupper(x, locale) == std::toupper(y, locale); });
}

}  // namespace tessel::cli
