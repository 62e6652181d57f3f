// Whole files in and out, and the error that names one.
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

std::string read_file(const std::string& path);

/// Replaces the file at once, so that it is never half written. An empty path is standard output.
void write_file(const std::string& path, std::string_view content);

/// The number of elements of this shape. Throws, naming `place`, if they would take more than a quarter of the
/// machine's memory: the command holds a few copies.
std::size_t affordable_size(const std::string& place, const std::vector<std::size_t>& shape, std::size_t element_bytes);

/// Text from a file, made short and printable for a message.
std::string excerpt(std::string_view text);

/// "3 x 4".
std::string describe(const std::vector<std::size_t>& shape);

}  // namespace tessel::cli
