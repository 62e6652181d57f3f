#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"

namespace tessel::cli {

int run_sort(const Common& common, bool descending, bool indices) {
  check_output_name(common.output);
  const Array input = read_array(common.input, common.reading_for(Use::values));
  auto result =
      verified(common, [&](const std::string& space) { return sort_on(space, input.elements, descending, indices); });
  if (!result) {
    return exit_failed;
  }
  write_array(common.output, flat_array(*std::move(result)));
  return exit_done;
}

}  // namespace tessel::cli
