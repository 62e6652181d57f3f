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

/// A file's bytes. A regular file is mapped, so that a reader can refuse it by its header without loading it.
class FileContent {
 public:
  explicit FileContent(const std::string& path);
  FileContent(const FileContent&) = delete;
  FileContent& operator=(const FileContent&) = delete;
  ~FileContent();

  [[nodiscard]] std::string_view bytes() const { return mapped_.empty() ? streamed_ : mapped_; }

 private:
  std::string_view mapped_;
  std::string streamed_;
};

/// Replaces the file at once, so that it is never half written. An empty path is standard output.
void write_file(const std::string& path, std::string_view content);

/// The number of elements of this shape. Throws, naming `place`, if they would take more than a quarter of the
/// machine's memory: the command holds a few copies.
std::size_t affordable_size(const std::string& place, const std::vector<std::size_t>& shape, std::size_t element_bytes);

/// Text from a file, made short and printable for a message.
std::string excerpt(std::string_view text);

/// "data.csv: line 3".
std::string line_of(const std::string& path, std::size_t line);

/// "1 cell", "2 cells".
std::string counted(std::size_t count, const std::string& noun);

/// "3 x 4".
std::string describe(const std::vector<std::size_t>& shape);

}  // namespace tessel::cli
