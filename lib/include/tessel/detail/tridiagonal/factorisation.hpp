// What a TridiagonalFactors holds, and how that is made and used.
#pragma once

#include <cstdint>
#include <string>
#include <tessel/detail/tridiagonal/dispatch.hpp>
#include <utility>

namespace tessel::detail::tridiagonal {

template <class T, class MemorySpace>
struct Factorisation {
  Kokkos::View<T*, MemorySpace> entries;
  Kokkos::View<u8*, MemorySpace> moved;
  int n = 0;
  std::int64_t count = 0;
  bool batched = false;
  bool periodic = false;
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

template <class Exec, class T, class Factors>
void factor_into(Workspace<Exec>& workspace, const TridiagonalJob<T>& job, bool batched, Factors& factors) {
  const bool partitioned = is_partitioned(job.n(), job.periodic);
  const bool interleaved = job.count > 1 && (partitioned ? job.diagonal.interleaved() : is_gpu<Exec>);
  // A copy that shares the memory would go on reading it in the old shape.
  const bool reusable = factors.entries.use_count() <= 1 || (factors.n == job.n() && factors.periodic == job.periodic &&
                                                             factors.interleaved == interleaved);
  Factors made = reusable ? factors : Factors();
  made.n = job.n();
  made.count = job.count;
  made.batched = batched;
  made.periodic = job.periodic;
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

template <class T, int Batched, class Exec, class Factors, class B>
void solve_with(Workspace<Exec>& workspace, const Factors& factors, const B& b) {
  const lu::SystemArguments<Batched> arguments("tridiagonal_solve", "the factorisation", factors.count);
  const StoredFactors<T> kept = stored_factors<T>(factors);
  const auto diagonal = [&](int j) { return kept.entries.read_only().block(0, j, factors.n, 1); };
  const Matrices<T> sides = arguments.template take_rows<T>("b", b, factors.n);
  if (b.size() > 0) {
    run_call(workspace,
             TridiagonalCall<T>{
                 {factors.count, diagonal(0), diagonal(1), diagonal(2), sides, {}, factors.periodic}, nullptr, kept});
  }
}

}  // namespace tessel::detail::tridiagonal
