// Text in other encodings and scripts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tessel::cli {

/// The content as UTF-8, if its byte-order mark says that it is UTF-16 or UTF-32. Throws if it is cut or damaged.
std::optional<std::string> recoded(const std::string& path, std::string_view content);

/// The characters of UTF-8, or else of Latin-1, with a question mark for each that would steer a terminal or spoil XML.
std::wstring visible_characters(std::string_view text);

/// The same characters as UTF-8.
std::string printable(std::string_view text);

bool equal_but_for_case(std::string_view a, std::string_view b);

}  // namespace tessel::cli
