#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"

namespace tessel::cli {

int run_select(const Common& common, const Selection& selection) {
  check_output_name(common.output);
  affordable_size("--count", {static_cast<std::size_t>(selection.count)}, sizeof(std::int64_t));
  const Array fitness = read_array(common.input, common.reading_for(Use::values));
  if (size_of(fitness.elements) == 0) {
    throw InputError(common.input, "there is no fitness value to select from");
  }
  auto winners =
      verified(common, [&](const std::string& space) { return select_on(space, fitness.elements, selection); });
  if (!winners) {
    return exit_failed;
  }
  write_array(common.output, flat_array(*std::move(winners)));
  return exit_done;
}

}  // namespace tessel::cli
