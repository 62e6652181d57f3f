// The error for bad input, and the words of messages.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tessel::cli {

/// Bad input or usage: the command prints the message and exits with status 2.
class InputError : public std::runtime_error {
 public:
  /// `place` is a file, a file and line, or a flag.
  InputError(const std::string& place, const std::string& cause) : std::runtime_error(place + ": " + cause) {}
};

/// Text from a file, made short and printable for a message.
std::string excerpt(std::string_view text);

/// "data.csv: line 3".
std::string line_of(const std::string& path, std::size_t line);

/// "1 cell", "2 cells".
std::string counted(std::size_t count, const std::string& noun);

/// "3 x 4".
std::string describe(const std::vector<std::size_t>& shape);

}  // namespace tessel::cli
