// Text in other encodings and scripts, through ICU.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tessel::cli {

/// The content as UTF-8, if `encoding` or else a byte-order mark names its encoding. Throws if it is cut or damaged.
std::optional<std::string> recoded(const std::string& path, std::string_view content, const std::string& encoding);

/// The characters of UTF-8, with a question mark for each that would steer a terminal or spoil XML.
std::u32string visible_characters(std::string_view text);

/// The same characters as UTF-8.
std::string printable(std::string_view text);

/// Whether they are the same but for letter case and the way that Unicode composes them.
bool is_same_name(std::string_view a, std::string_view b);

/// Whether `name` has bytes that are not UTF-8 just where `wanted` has letters outside ASCII, and is else the same.
bool may_be_same_name(std::string_view name, std::string_view wanted);

}  // namespace tessel::cli
