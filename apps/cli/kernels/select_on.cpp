#include <tessel/select.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {
namespace {

template <class Score>
std::vector<std::int64_t> select_among(const std::string& space, const std::vector<Score>& scores,
                                       const Selection& selection) {
  const TournamentOptions options{selection.size,
                                  selection.greediness,
                                  selection.seed,
                                  selection.generation,
                                  selection.minimize ? Goal::minimize : Goal::maximize,
                                  !selection.distinct,
                                  selection.first_index};
  return app::on_space<std::vector<std::int64_t>>(space, [&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    const auto fitness = app::upload<Exec>(scores);
    const auto winners = app::uninitialized<Exec, std::int64_t>(selection.count);
    tournament_select(exec, fitness, winners, options);
    return app::download(winners);
  });
}

}  // namespace

std::vector<std::int64_t> select_on(const std::string& space, const Elements& fitness, const Selection& selection) {
  // A double holds every other type exactly.
  if (const auto* scores = std::get_if<std::vector<std::int64_t>>(&fitness)) {
    return select_among(space, *scores, selection);
  }
  if (const auto* scores = std::get_if<std::vector<std::uint64_t>>(&fitness)) {
    return select_among(space, *scores, selection);
  }
  return select_among(space, converted<double>(fitness), selection);
}

}  // namespace tessel::cli
