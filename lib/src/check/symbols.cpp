#include "check/symbols.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>

#include "check/regions.hpp"

namespace tessel::detail::check {
namespace {

std::map<const void*, std::vector<SourceLine>>& known_lines() {
  static auto* const lines =
      new std::map<const void*, std::vector<SourceLine>>;  // a program's report comes after static destructors
  return *lines;
}

/// A program's standard output, which is empty if it could not be started.
std::string output_of(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return "";
  }
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) {
    arguments[i] = words[i].data();
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);) {
    got = read(ends[0], buffer.data(), buffer.size());
    output.append(buffer.data(), got > 0 ? got : 0);
  }
  close(ends[0]);
  if (started) {
    waitpid(child, nullptr, 0);
  }
  return output;
}

struct Query {
  const void* code;
  std::string offset;
};

/// addr2line echoes each address, and follows it with a function and a "file:line" for each frame.
void look_up(const std::string& binary, const std::vector<Query>& queries) {
  std::string output;
  // LLVM's is quicker, and reads all that Clang writes.
  for (const char* const program : {"llvm-addr2line", "addr2line"}) {
    std::vector<std::string> words{program, "-a", "-f", "-i", "-e", binary};
    for (const Query& query : queries) {
      words.push_back(query.offset);
    }
    output = output.empty() ? output_of(words) : output;
  }
  std::istringstream text(output);
  std::size_t echoed = 0;
  for (std::string function, row; std::getline(text, function);) {
    if (function.rfind("0x", 0) == 0) {
      ++echoed;
      continue;
    }
    std::getline(text, row);
    row = row.substr(0, row.find(" (discriminator"));
    const std::size_t colon = row.rfind(':');
    if (colon != std::string::npos && echoed >= 1 && echoed <= queries.size() && row.rfind("??", 0) != 0) {
      known_lines()[queries[echoed - 1].code].push_back({std::filesystem::path(row.substr(0, colon)).lexically_normal(),
                                                         static_cast<int>(std::strtol(&row[colon + 1], nullptr, 10)),
                                                         function});
    }
  }
  for (const Query& query : queries) {
    std::vector<SourceLine>& lines = known_lines()[query.code];
    if (lines.empty() || (lines.size() == 1 && lines[0].line == 0)) {
      lines = {{binary + "+" + query.offset, 0}};
    }
  }
}

}  // namespace

void prepare_source_lines(const std::vector<const void*>& codes) {
  std::map<std::string, std::vector<Query>> by_binary;
  for (const void* const code : codes) {
    Dl_info info{};
    link_map* module = nullptr;
    if (!known_lines().try_emplace(code).second ||
        dladdr1(code, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
      continue;
    }
    std::error_code ignored;
    const bool is_program = module->l_name[0] == '\0';
    std::ostringstream offset;
    offset << "0x" << std::hex << address_of(code) - 1 - module->l_addr;  // within the call, which ends at `code`
    by_binary[is_program ? std::filesystem::read_symlink("/proc/self/exe", ignored).string() : module->l_name]
        .push_back({code, offset.str()});
  }
  for (const auto& [binary, queries] : by_binary) {
    look_up(binary, queries);
  }
}

const std::vector<SourceLine>& source_lines(const void* code) {
  prepare_source_lines({code});
  return known_lines()[code];
}

}  // namespace tessel::detail::check
