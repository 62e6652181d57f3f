// What the simulation asks of its ranks, where there is only one. It needs no MPI.
#pragma once

#include <cstdint>
#include <tessel/digest.hpp>
#include <tessel/histogram.hpp>
#include <tessel/sort.hpp>
#include <tessel/sums.hpp>
#include <utility>

#include "pic/particle.hpp"

namespace pic {

template <class Exec>
class OneProcess {
 public:
  using execution_space = Exec;

  OneProcess(const Exec& exec, const Plasma& plasma) : ctx_(exec), slab_(plasma.cells, 0, 1, 0) {}

  [[nodiscard]] const Exec& space() const { return ctx_.space(); }
  [[nodiscard]] const tessel::Context<Exec>& context() const { return ctx_; }
  [[nodiscard]] const Slab& slab() const { return slab_; }

  /// There are no ghosts, and no particle leaves.
  template <class Rows>
  void update_ghosts(const Rows& /*rows*/) const {}
  template <class Sums>
  void add_ghosts(const Sums& /*sums*/) const {}
  template <class Owners>
  std::int64_t migrate(const Owners& owners, const tessel::Bundle& /*rows*/) const {
    return static_cast<std::int64_t>(owners.size());
  }

  template <class... Arguments>
  void parallel_sum(Arguments&&... arguments) const {
    tessel::parallel_sum(ctx_, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  void histogram(const Arguments&... arguments) const {
    tessel::histogram(ctx_, arguments...);
  }

  /// In place.
  std::pair<Particles<Exec>, std::int64_t> sorted_by_id(const Particles<Exec>& p, std::int64_t count) const {
    tessel::sort_by_key(ctx_, p.id, tessel::views(p.place, p.velocity));
    return {p, count};
  }

  [[nodiscard]] std::uint64_t digest(const tessel::Bundle& rows) const { return tessel::digest(ctx_, rows); }

 private:
  tessel::Context<Exec> ctx_;
  Slab slab_;
};

}  // namespace pic
