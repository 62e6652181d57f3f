// libFuzzer's entry for the command's readers. A file must give a whole array or an InputError, and text must read
// back.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "cli/io/formats.hpp"
#include "cli/io/message.hpp"
#include "cli/io/output.hpp"

namespace tessel::cli {
namespace {

/// The flags come from the length, so that a find is a plain file.
ReadOptions options_for(std::size_t length) {
  const char* const columns[] = {"", "", "2", "x", ""};
  ReadOptions options;
  options.layout.column = columns[length % 5];
  options.layout.header = length % 7 < 2 ? std::optional(length % 7 == 0) : std::nullopt;
  options.layout.skip = length % 11 == 0 ? 1 : 0;
  options.decimal = static_cast<Decimal>(length % 3);
  options.use = static_cast<Use>(length % 4);
  return options;
}

bool is_whole(const Array& array) {
  const std::size_t size = std::accumulate(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies<>());
  const std::size_t stored = array.positions ? array.positions->size() : size;
  if (array.positions && stored > 0) {
    const std::vector<std::size_t>& positions = *array.positions;
    if (positions.back() >= size ||
        std::adjacent_find(positions.begin(), positions.end(), std::greater_equal<>()) != positions.end()) {
      return false;
    }
  }
  return size_of(array.elements) == stored && (!array.imaginary || array.imaginary->size() == stored);
}

bool reads_back(const Array& array) {
  std::string text;
  write_text(array, ' ', [&](std::string_view piece) { text += piece; });
  return text.empty() || size_of(parse_array("output", text, {}).elements) == size_of(array.elements);
}

}  // namespace
}  // namespace tessel::cli

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t length) {
  namespace cli = tessel::cli;
  cli::Array array;
  try {
    array = cli::parse_array("input", {bytes, length}, cli::options_for(length));
  } catch (const cli::InputError&) {
    return 0;
  }
  if (!cli::is_whole(array) || (!array.positions && !cli::reads_back(array))) {
    std::abort();
  }
  return 0;
}
