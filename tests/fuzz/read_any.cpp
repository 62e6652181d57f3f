// libFuzzer's entry for the command's readers. A file must give a whole array or an InputError, and text must read
// back.
#include <cstdlib>
#include <functional>
#include <numeric>

#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"

namespace tessel::cli {
namespace {

/// The flags come from the length, so that a find is a plain file.
ReadOptions options_for(std::size_t length) {
  const char* const columns[] = {"", "", "2", "x", ""};
  ReadOptions options;
  options.column = columns[length % 5];
  options.decimal = static_cast<Decimal>(length % 3);
  options.use = static_cast<Use>(length / 3 % 3);
  return options;
}

bool is_whole(const Array& array) {
  const std::size_t size = std::accumulate(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies<>());
  return size_of(array.elements) == size && (!array.imaginary || array.imaginary->size() == size);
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
  const std::size_t size = cli::size_of(array.elements);
  if (!cli::is_whole(array) ||
      (size > 0 && cli::size_of(cli::parse_array("output", cli::format_text(array), {}).elements) != size)) {
    std::abort();
  }
  return 0;
}
