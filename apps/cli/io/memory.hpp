// The memory that a job may take. Each step says what it will add before it allocates, and is rejected if that and what
// the process holds already would pass the limit.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessel::cli {

/// The least limit on this process's cgroups and their ancestors, in version 1 or 2. /proc and /sys are under `root`.
std::optional<std::size_t> cgroup_memory_limit(const std::string& root);

/// Throws, naming `place` and `job`, if there is no room for so many more bytes.
void check_memory(const std::string& place, const std::string& job, double bytes);

/// The number of elements of this shape. Throws, naming `place`, if there is no room for them.
std::size_t affordable_size(const std::string& place, const std::vector<std::size_t>& shape, std::size_t element_bytes);

/// For the content of a file whose size is not known beforehand.
void append_within_memory(const std::string& path, std::string& content, std::string_view more);

}  // namespace tessel::cli
