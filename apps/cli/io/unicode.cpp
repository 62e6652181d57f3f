#include "cli/io/unicode.hpp"

#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>

#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

/// What ICU puts for bytes that are not UTF-8.
constexpr char16_t replacement_character = 0xFFFD;

/// No name or message is longer.
constexpr std::size_t longest_piece = std::size_t{1} << 16;

icu::UnicodeString characters_of(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(std::min(text.size(), longest_piece))});
}

icu::UnicodeString made_safe(std::string_view text) {
  icu::UnicodeString characters = characters_of(text);
  for (std::int32_t i = 0; i < characters.length(); ++i) {
    const char16_t c = characters[i];
    const bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    const bool breaks_or_reverses_a_line = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    characters.setCharAt(i, control || breaks_or_reverses_a_line || c >= 0xFFFE ? u'?' : c);
  }
  return characters;
}

icu::UnicodeString folded(const icu::UnicodeString& name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) != 0) {
    throw std::runtime_error(std::string("ICU cannot compare names: ") + u_errorName(status));
  }
  return normalizer->normalize(name, status);
}

/// With one replacement character for each run of characters outside ASCII.
icu::UnicodeString outline_of(const icu::UnicodeString& name) {
  icu::UnicodeString outline;
  for (std::int32_t i = 0; i < name.length(); ++i) {
    if (name[i] < 0x80 || i == 0 || name[i - 1] < 0x80) {
      outline += name[i] < 0x80 ? name[i] : replacement_character;
    }
  }
  return outline.foldCase();
}

}  // namespace

std::optional<std::string> recoded(const std::string& path, std::string_view content, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const auto start = static_cast<std::int32_t>(std::min(content.size(), longest_piece));
  const char* const name =
      encoding.empty() ? ucnv_detectUnicodeSignature(content.data(), start, nullptr, &status) : encoding.c_str();
  if (name == nullptr || ucnv_compareNames(name, "UTF-8") == 0) {
    return std::nullopt;
  }
  const icu::LocalUConverterPointer from(ucnv_open(name, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    throw InputError("--encoding", excerpt(name) + " is not known; try latin1, windows-1252 or UTF-16LE");
  }
  std::string text;
  std::array<char, 4 * longest_piece> block;
  std::array<UChar, 1024> pivot;
  UChar* pivot_start = pivot.data();
  UChar* pivot_end = pivot.data();
  while (!content.empty()) {  // in pieces, since ICU counts in 32 bits
    const std::string_view piece = content.substr(0, longest_piece / 4);
    content.remove_prefix(piece.size());
    const char* in = piece.data();
    char* out = block.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &out, out + block.size(), &in, in + piece.size(), pivot.data(),
                   &pivot_start, &pivot_end, pivot.data() + pivot.size(), /*reset=*/0,
                   /*flush=*/static_cast<UBool>(content.empty()), &status);
    append_within_memory(path, text, {block.data(), static_cast<std::size_t>(out - block.data())});
    if (U_FAILURE(status) != 0) {
      throw InputError(line_of(path, 1 + line_ends_in(text)), std::string("the ") + name + " text is cut or damaged");
    }
  }
  return text;
}

std::u32string visible_characters(std::string_view text) {
  const icu::UnicodeString safe = made_safe(text);
  std::u32string characters;
  for (std::int32_t i = 0; i < safe.length(); i = safe.moveIndex32(i, 1)) {
    characters += static_cast<char32_t>(safe.char32At(i));
  }
  return characters;
}

std::string printable(std::string_view text) {
  std::string result;
  made_safe(text).toUTF8String(result);
  return result;
}

bool is_same_name(std::string_view a, std::string_view b) {
  const icu::UnicodeString left = characters_of(a);
  return left.indexOf(replacement_character) < 0 && folded(left).compare(folded(characters_of(b))) == 0;
}

bool may_be_same_name(std::string_view name, std::string_view wanted) {
  const icu::UnicodeString characters = characters_of(name);
  return characters.indexOf(replacement_character) >= 0 &&
         outline_of(characters).compare(outline_of(characters_of(wanted))) == 0;
}

}  // namespace tessel::cli
