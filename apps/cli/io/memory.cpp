#include "cli/io/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/io/message.hpp"
#include "cli/io/number.hpp"

namespace tessel::cli {
namespace {

constexpr double mebibyte = 1 << 20;

struct MemoryLimit {
  double bytes;
  std::string source;
};

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
MemoryLimit find_memory_limit() { return {mebibyte, "the fuzzer's"}; }  // a few valid bytes can ask for all there is
double bytes_held() { return 0; }
#else
MemoryLimit find_memory_limit() {
  const char* const variable = "TESSEL_MEMORY_MIB";
  if (const char* const given = std::getenv(variable)) {  // NOLINT(concurrency-mt-unsafe): no thread sets one
    const std::optional<Number> number = parse_number(given);
    if (!number || number->kind != Number::Kind::integer || number->real < 1 || number->real > 0x1p40) {
      throw InputError(variable, excerpt(given) + " is not a whole number from 1 to 2^40");
    }
    return {number->real * mebibyte, variable};
  }
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const std::size_t least = std::min(machine, cgroup_memory_limit("/").value_or(machine));
  return {0.9 * static_cast<double>(least),
          least < machine ? "nine tenths of this cgroup's memory" : "nine tenths of this machine's memory"};
}

/// Without the pages of mapped files, which the system can take back.
double bytes_held() {
  double size = 0;
  double resident = 0;
  double of_files = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> of_files;
  return (resident - of_files) * static_cast<double>(sysconf(_SC_PAGESIZE));
}
#endif

std::string in_mebibytes(double bytes) {
  std::ostringstream text;
  text.precision(12);
  text << std::ceil(bytes / mebibyte) << " MiB";
  return text.str();
}

}  // namespace

std::optional<std::size_t> cgroup_memory_limit(const std::string& root) {
  namespace fs = std::filesystem;
  std::optional<std::size_t> least;
  std::ifstream groups(fs::path(root) / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find(",memory,") == std::string::npos) {
      continue;
    }
    // A container has its own group at the top, and none of the folders below.
    fs::path folder = fs::path(root) / "sys/fs/cgroup" / controllers;
    for (const fs::path& step : fs::path(group)) {
      folder /= step.relative_path();
      if (std::size_t limit = 0; std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        least = std::min(limit, least.value_or(limit));
      }
    }
  }
  return least;
}

void check_memory(const std::string& place, const std::string& job, double bytes) {
  static const MemoryLimit limit = find_memory_limit();
  if (const double total = bytes_held() + bytes; total > limit.bytes) {
    throw InputError(place, job + " would need " + in_mebibytes(total) + " of memory in all, but the limit is " +
                                in_mebibytes(limit.bytes) + " (" + limit.source + ")");
  }
}

std::size_t affordable_size(const std::string& place, const std::vector<std::size_t>& shape,
                            std::size_t element_bytes) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) {
    return 0;
  }
  auto bytes = static_cast<double>(element_bytes);
  std::size_t size = 1;
  for (const std::size_t extent : shape) {
    bytes *= static_cast<double>(extent);
    size *= extent;
  }
  check_memory(place, describe(shape) + " elements", bytes);
  return size;
}

void append_within_memory(const std::string& path, std::string& content, std::string_view more) {
  if (content.size() + more.size() > content.capacity()) {  // it is copied, and then fills as much again
    check_memory(path, "its content", static_cast<double>(content.size() + more.size()));
  }
  content += more;
}

}  // namespace tessel::cli
