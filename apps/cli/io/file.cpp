#include "cli/io/file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"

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

void write_all(const std::string& name, std::FILE* file, const Content& content) {
  const auto require = [&](bool done) {
    if (!done) {
      throw system_error(name, "write");
    }
  };
  require(file != nullptr);
  content([&](std::string_view bytes) {
    require(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size());
  });
  require(std::fflush(file) == 0);
}

/// A device or a pipe, which must not be replaced.
bool is_special(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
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

fs::path draft_for(const fs::path& target) {
  return target.parent_path() / (".tessel-" + std::to_string(getpid()) + ".part");
}

File open_draft(const fs::path& target) { return File(std::fopen(draft_for(target).c_str(), "wbx")); }

void replace_file(const std::string& path, const Content& content) {
  std::error_code ignored;
  const fs::path target = through_links(path);
  const fs::path draft = draft_for(target);
  const File file = open_draft(target);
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

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

void reject_two_standard_inputs(const std::string& first, const std::string& second) {
  if (first == "-" && second == "-") {
    throw InputError("-", "only one of the files can be standard input");
  }
}

FileContent::FileContent(const std::string& path) {
  if (path == "-") {
    stream(input_name(path), stdin);
    return;
  }
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) {
    throw system_error(path, "open");
  }
  std::error_code no_size;
  if (const std::size_t size = fs::file_size(path, no_size); !no_size) {
    check_memory(path, "the file", static_cast<double>(size));
    if (void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0); start != MAP_FAILED) {
      mapped_ = {static_cast<const char*>(start), size};
      return;
    }
  }
  stream(path, file.get());
}

void FileContent::stream(const std::string& name, std::FILE* file) {
  std::vector<char> block(std::size_t{1} << 16);
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file)) {
    append_within_memory(name, streamed_, {block.data(), got});
  }
  if (std::ferror(file) != 0) {
    throw system_error(name, "read");
  }
}

FileContent::~FileContent() {
  if (!mapped_.empty()) {
    munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  }
}

bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat output {};
  return path.empty() || path == "-" ||
         (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 && named.st_dev == output.st_dev &&
          named.st_ino == output.st_ino);
}

void check_writable(const std::string& path) {
  std::error_code ignored;
  if (is_standard_output(path)) {
    return;
  }
  if (fs::is_directory(path, ignored)) {
    throw InputError(path, "cannot write: it is a folder");
  }
  if (is_special(path)) {
    if (access(path.c_str(), W_OK) != 0) {  // opening a pipe would wait for its reader, and closing it end the reading
      throw system_error(path, "write");
    }
    return;
  }
  const fs::path target = through_links(path);
  struct stat status {};
  if ((stat(target.c_str(), &status) != 0 && errno != ENOENT) || !open_draft(target)) {
    throw system_error(path, "write");
  }
  fs::remove(draft_for(target), ignored);
}

void write_file(const std::string& path, const Content& content) {
  if (is_standard_output(path)) {
    write_all("standard output", stdout, content);
  } else if (is_special(path)) {
    write_all(path, File(std::fopen(path.c_str(), "wb")).get(), content);
  } else {
    replace_file(path, content);
  }
}

void write_file(const std::string& path, std::string_view content) {
  write_file(path, [&](const Sink& sink) { sink(content); });
}

}  // namespace tessel::cli
