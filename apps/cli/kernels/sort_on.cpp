#include <tessel/sort.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {
namespace {

template <class Exec, class Key>
Elements sort_values(const Exec& exec, const std::vector<Key>& values, const SortOptions& options, bool indices) {
  const auto keys = app::upload<Exec>(values);
  if (indices) {
    const auto permutation = app::uninitialized<Exec, std::int64_t>(values.size());
    argsort(exec, keys, permutation, options);
    return app::download(permutation);
  }
  sort(exec, keys, options);
  return app::download(keys);
}

}  // namespace

Elements sort_on(const std::string& space, const Elements& keys, bool descending, bool indices) {
  const SortOptions options{descending ? Order::descending : Order::ascending};
  return app::on_space<Elements>(space, [&](const auto& exec) {
    return std::visit([&](const auto& values) { return sort_values(exec, values, options, indices); }, keys);
  });
}

}  // namespace tessel::cli
