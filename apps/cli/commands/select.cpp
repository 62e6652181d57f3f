#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"
#include "cli/io/output.hpp"

namespace tessel::cli {

int run_select(const Common& common, const Selection& selection) {
  check_output(common.output);
  // The space and the host each hold the winners, and the fitness as 64-bit numbers.
  const double for_winners = static_cast<double>(selection.count) * sizeof(std::int64_t) * (common.verify ? 3 : 2);
  check_memory("--count", counted(selection.count, "winner"), for_winners);
  const Array fitness = read_array(common.input, common.reading_for(Use::values));
  if (size_of(fitness.elements) == 0) {
    throw InputError(input_name(common.input), "there is no fitness value to select from");
  }
  check_memory(input_name(common.input), "the selection",
               for_winners + static_cast<double>(size_of(fitness.elements)) * 2 * sizeof(double));
  auto winners =
      verified(common, [&](const std::string& space) { return select_on(space, fitness.elements, selection); });
  if (!winners) {
    return exit_failed;
  }
  write_array(common.output, flat_array(*std::move(winners)));
  return exit_done;
}

}  // namespace tessel::cli
