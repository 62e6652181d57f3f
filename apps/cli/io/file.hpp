// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

namespace tessel::cli {

/// The path as messages give it.
std::string input_name(const std::string& path);

/// Standard input can be read only once.
void reject_two_standard_inputs(const std::string& first, const std::string& second);

/// A file's bytes. A regular file is mapped, so that a reader can reject it by its header without loading it.
class FileContent {
 public:
  explicit FileContent(const std::string& path);
  FileContent(const FileContent&) = delete;
  FileContent& operator=(const FileContent&) = delete;
  ~FileContent();

  [[nodiscard]] std::string_view bytes() const { return mapped_.empty() ? streamed_ : mapped_; }

 private:
  void stream(const std::string& name, std::FILE* file);

  std::string_view mapped_;
  std::string streamed_;
};

/// Content is given to a sink piece by piece, so that it need not be held whole.
using Sink = std::function<void(std::string_view)>;
using Content = std::function<void(const Sink&)>;

/// Whether the path is empty, "-" or another name for standard output, such as /dev/stdout.
bool is_standard_output(const std::string& path);

/// Throws if write_file could not open the path, and leaves nothing behind.
void check_writable(const std::string& path);

/// Replaces the file at once, so that it is never half written. Standard output, which may be a log, is appended to.
void write_file(const std::string& path, const Content& content);
void write_file(const std::string& path, std::string_view content);

}  // namespace tessel::cli
