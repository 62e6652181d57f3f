#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/output.hpp"

namespace tessel::cli {
namespace {

/// The keys and any indices in the space, beside first the workspace and then the result on the host.
double bytes_to_sort(const Elements& keys, bool indices, bool verify) {
  constexpr double bookkeeping = 1.15;
  const auto key = static_cast<double>(bytes_of_one(keys));
  const double index = indices ? sizeof(std::int64_t) : 0;
  const double result = indices ? index : key;
  const double workspace = bookkeeping * (indices ? 2 * key + index : key);
  return static_cast<double>(size_of(keys)) * (key + index + workspace + (verify ? result : 0));
}

}  // namespace

int run_sort(const Common& common, bool descending, bool indices) {
  check_output(common.output);
  const Array input = read_array(common.input, common.reading_for(Use::values));
  check_memory(input_name(common.input), "the sort", bytes_to_sort(input.elements, indices, common.verify));
  auto result =
      verified(common, [&](const std::string& space) { return sort_on(space, input.elements, descending, indices); });
  if (!result) {
    return exit_failed;
  }
  write_array(common.output, flat_array(*std::move(result)));
  return exit_done;
}

}  // namespace tessel::cli
