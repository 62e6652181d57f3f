#include "cli/check/seed_run.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

#include "check/on_exit.hpp"

namespace tessel::cli {
namespace {

/// Returns the status that waitpid gives.
int spawn_and_wait(std::vector<std::string> command, bool shows_output) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    arguments[i] = command[i].data();
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!shows_output) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) < 0) {
    throw std::system_error(error != 0 ? error : errno, std::generic_category(), "cannot run " + command[0]);
  }
  return status;
}

}  // namespace

SeedRun run_seed(const std::vector<std::string>& command, std::map<std::string, std::string> variables,
                 bool shows_output) {
  std::string folder = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "tessel-check-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder);
  }
  const detail::check::OnExit remove_folder([&] {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  });
  variables["TESSEL_CHECK_RECORDS"] = folder;
  for (const auto& [name, value] : variables) {
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread
  }

  SeedRun run;
  if (const int status = spawn_and_wait(command, shows_output); status != 0) {
    run.failure = WIFEXITED(status) ? "status " + std::to_string(WEXITSTATUS(status))
                                    : "signal " + std::to_string(WTERMSIG(status));
  }
  std::map<std::string, int> earlier;
  for (const auto& path : std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    std::ifstream file(path);
    detail::check::Record record = detail::check::read_record(file);
    const std::pair key(record.process, earlier[record.process]++);
    run.records[key] = std::move(record);
  }
  return run;
}

}  // namespace tessel::cli
