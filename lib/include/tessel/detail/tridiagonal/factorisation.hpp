// What a TridiagonalFactors holds, and how that is made and used.
#pragma once

#include <cstdint>
#include <string>
#include <tessel/detail/tridiagonal/arguments.hpp>
#include <tessel/detail/tridiagonal/dispatch.hpp>
#include <utility>

namespace tessel::detail::tridiagonal {

template <class T, class MemorySpace>
struct Factorisation {
  Kokkos::View<T*, MemorySpace> entries;
  Kokkos::View<u8*, MemorySpace> moved;
  int n = 0;
  std::int64_t count = 0;
  BatchShape shape;
  Options options;
  bool interleaved = false;
};

struct FactorsAccess {
  template <class Factors>
  static auto& factorisation(Factors& factors) {
    return factors.factorisation_;
  }
};

template <class T, class Factors>
StoredFactors<T> stored_factors(const Factors& factors) {
  const i64 row_stride = factors.interleaved ? factors.count : 1;
  const i64 stride = factors.interleaved ? 1 : factors.n;
  const i64 plane = factors.count * factors.n;
  return {
      {{reinterpret_cast<T*>(factors.entries.data()), factors.n, StoredFactors<T>::planes, row_stride, plane}, stride},
      {{factors.moved.data(), factors.n, 1, row_stride, plane}, stride}};
}

/// Whether the factors of neighbouring systems lie side by side, which suits a GPU that gives each a thread.
template <class Exec, class T>
bool interleaves_factors([[maybe_unused]] const Exec& exec, const TridiagonalJob<T>& job) {
  if (job.partitioned()) {
    return job.diagonal.interleaved();
  }
  if constexpr (is_gpu<Exec>) {
    return lanes_per_item(device_of(exec), job) <= tuning::widest_on_interleaved_factors;
  } else {
    return false;
  }
}

template <class Exec, class T, class Factors>
void factor_into(Workspace<Exec>& workspace, const TridiagonalJob<T>& job, const BatchShape& shape, Factors& factors) {
  const bool partitioned = job.partitioned();
  const bool interleaved = job.count > 1 && interleaves_factors(workspace.exec(), job);
  // A copy that shares the memory would go on reading it in the old shape.
  const bool reusable =
      factors.entries.use_count() <= 1 || (factors.n == job.n() && factors.options.periodic == job.options.periodic &&
                                           is_partitioned(factors.n, factors.options) == partitioned &&
                                           factors.shape.inner_count() == shape.inner_count() &&
                                           factors.shape.inner == shape.inner && factors.interleaved == interleaved);
  Factors made = reusable ? factors : Factors();
  made.n = job.n();
  made.count = job.count;
  made.shape = shape;
  made.options = job.options;
  made.interleaved = interleaved;
  const auto provide = [&](auto& view, i64 size) {
    if (length(view) != size) {
      view = std::decay_t<decltype(view)>(
          Kokkos::view_alloc(workspace.exec(), Kokkos::WithoutInitializing, std::string("tessel::factors")), size);
    }
  };
  provide(made.entries, job.count * job.n() * (partitioned ? 3 : StoredFactors<T>::planes));
  provide(made.moved, partitioned ? 0 : job.count * job.n());
  run_call(workspace, TridiagonalCall<T>{job, nullptr, job.n() > 0 ? stored_factors<T>(made) : StoredFactors<T>{}});
  const Factors old = std::exchange(factors, made);
  if (old.entries.data() != nullptr && old.entries.data() != made.entries.data()) {
    workspace.wait();  // queued solves may still read what is freed here
  }
}

template <class T, int Leading, class Exec, class Factors, class B>
void solve_with(Workspace<Exec>& workspace, const Factors& factors, const B& b) {
  const Arguments<Leading> arguments("tridiagonal_solve", "the factorisation", factors.shape, factors.n);
  const StoredFactors<T> kept = stored_factors<T>(factors);
  const i64 inner_count = factors.shape.inner_count();
  const auto diagonal = [&](int j) {
    return Systems<const T>{kept.entries.read_only().block(0, j, factors.n, 1), inner_count * kept.entries.stride};
  };
  const Systems<T> sides = arguments.template take<T>("b", b);
  if (b.size() > 0) {
    const TridiagonalJob<T> job{factors.count, inner_count, diagonal(0), diagonal(1),
                                diagonal(2),   sides,       {},          factors.options};
    run_call(workspace, TridiagonalCall<T>{job, nullptr, kept});
  }
}

}  // namespace tessel::detail::tridiagonal
