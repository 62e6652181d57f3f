#include "cli/io/file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }  // writers have flushed already
};
using File = std::unique_ptr<std::FILE, CloseFile>;

InputError system_error(const std::string& path, const char* action) {
  return {path, std::string("cannot ") + action + ": " + std::generic_category().message(errno)};
}

void write_all(const std::string& name, std::FILE* file, std::string_view content) {
  if (file == nullptr || std::fwrite(content.data(), 1, content.size(), file) != content.size() ||
      std::fflush(file) != 0) {
    throw system_error(name, "write");
  }
}

/// Whether the path is another name for standard output, such as /dev/stdout. That may be a log, open for appending.
bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat output {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 && named.st_dev == output.st_dev &&
         named.st_ino == output.st_ino;
}

/// The file that a chain of links ends at, which need not exist.
fs::path through_links(const std::string& path) {
  constexpr int longest_chain = 40;  // Linux's own limit
  std::error_code ignored;
  fs::path target = path;
  for (int links = 0; fs::is_symlink(target, ignored); ++links) {
    if (links == longest_chain) {
      throw InputError(path, "cannot write: too many links");
    }
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

void replace_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  const fs::path target = through_links(path);
  const fs::path draft = target.parent_path() / (".tessel-" + std::to_string(getpid()) + ".part");
  const File file(std::fopen(draft.c_str(), "wbx"));
  try {
    write_all(path, file.get(), content);
    if (fs::exists(target, ignored)) {
      fs::permissions(draft, fs::status(target).permissions(), ignored);
    }
    if (fsync(fileno(file.get())) != 0 || std::rename(draft.c_str(), target.c_str()) != 0) {
      throw system_error(path, "write");
    }
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
}

std::size_t memory_limit() {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return std::size_t{1} << 20;  // a few valid bytes of Matrix Market can ask for all of it
#else
  static const auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE));
  return limit;
#endif
}

std::string more_than_the_limit() {
  return "more than " + std::to_string(memory_limit() >> 20) + " MiB, a quarter of this machine's memory";
}

void check_file_size(const std::string& path, std::size_t bytes) {
  if (bytes > memory_limit()) {
    throw InputError(path, "the file has " + more_than_the_limit());
  }
}

}  // namespace

FileContent::FileContent(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) {
    throw system_error(path, "open");
  }
  std::error_code no_size;
  if (const std::size_t size = fs::file_size(path, no_size); !no_size) {
    check_file_size(path, size);
    if (void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0); start != MAP_FAILED) {
      mapped_ = {static_cast<const char*>(start), size};
      return;
    }
  }
  std::vector<char> block(std::size_t{1} << 16);
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    check_file_size(path, streamed_.size() + got);  // a pipe has no size to check beforehand
    streamed_.append(block.data(), got);
  }
  if (std::ferror(file.get()) != 0) {
    throw system_error(path, "read");
  }
}

FileContent::~FileContent() {
  if (!mapped_.empty()) {
    munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  if (path.empty() || is_standard_output(path)) {
    write_all("standard output", stdout, content);
  } else if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    write_all(path, File(std::fopen(path.c_str(), "wb")).get(), content);  // a device or a pipe must not be replaced
  } else {
    replace_file(path, content);
  }
}

std::size_t affordable_size(const std::string& place, const std::vector<std::size_t>& shape,
                            std::size_t element_bytes) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) {
    return 0;
  }
  std::size_t size = 1;
  for (const std::size_t extent : shape) {
    if (extent > memory_limit() / element_bytes / size) {
      throw InputError(place, describe(shape) + " elements would take " + more_than_the_limit());
    }
    size *= extent;
  }
  return size;
}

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
