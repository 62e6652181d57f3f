// Kokkos::parallel_reduce on a space of fibers, for team, range and MDRange policies.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/accumulators.hpp>
#include <tessel/detail/reference/joiner.hpp>
#include <tessel/detail/reference/work_items.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail::reference {

/// As on a GPU, each fiber adds to a value of its own, and those are joined at the end. `result` may be null.
template <class Policy, class Functor, class Join>
void reduce_work_items(const Policy& policy, const Functor& functor, const Join& joiner,
                       typename Join::value_type* result) {
  const auto layout = WorkItems<Policy>::layout(policy, functor);
  const int slots = WorkItems<Policy>::slots(layout);
  const Accumulators<Join> parts(joiner, slots);
  run_work_items(policy, functor, parts.bytes(), [&](const fibers::Place& place, auto&... item) {
    call_with_tag<typename Policy::work_tag>(functor, item..., Join::reference(parts.at(place.slot)));
  });
  const int step = WorkItems<Policy>::counted_slot_step(layout);
  for (int slot = step; slot < slots; slot += step) {
    joiner.join(parts.at(0), parts.at(slot));
  }
  joiner.final(parts.at(0));
  if (result != nullptr) {
    parts.copy(0, result);
  }
}

#if KOKKOS_VERSION >= 40100

template <class FunctorAndReducer, class Policy>
class Reduction {
 public:
  template <class Result>
  Reduction(const FunctorAndReducer& both, Policy policy, const Result& result)
      : both_(both), policy_(std::move(policy)), result_(result.data()) {}

  void execute() const { dispatch(policy_.space(), *this, bytes_of_result(both_.get_reducer(), result_)); }
  void run() const { reduce_work_items(policy_, both_.get_functor(), both_.get_reducer(), result_); }

 private:
  FunctorAndReducer both_;
  Policy policy_;
  typename FunctorAndReducer::reducer_type::pointer_type result_;
};

#define TESSEL_DEFINE_PARALLEL_REDUCE(Exec)                                           \
  template <class FunctorAndReducer, class Policy>                                    \
  class Kokkos::Impl::ParallelReduce<FunctorAndReducer, Policy, Exec>                 \
      : public tessel::detail::reference::Reduction<FunctorAndReducer, Policy> {      \
   public:                                                                            \
    using tessel::detail::reference::Reduction<FunctorAndReducer, Policy>::Reduction; \
  }

#else

/// Reducer is InvalidType when the result is a View, and the functor does the joining.
template <class Functor, class Policy, class Reducer>
class Reduction {
  static constexpr bool by_functor = std::is_same_v<Reducer, Kokkos::InvalidType>;
  using Source = std::conditional_t<by_functor, Functor, Reducer>;
  using Analysis = Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::REDUCE, Policy, Source>;
  using Value = std::remove_cv_t<typename Analysis::value_type>;

 public:
  template <class Result, std::enable_if_t<Kokkos::is_view<Result>::value, int> = 0>
  Reduction(Functor functor, Policy policy, const Result& result)
      : functor_(std::move(functor)), policy_(std::move(policy)), result_(result.data()) {}

  Reduction(Functor functor, Policy policy, const Reducer& reducer)
      : functor_(std::move(functor)), policy_(std::move(policy)), reducer_(reducer), result_(reducer.view().data()) {}

  void execute() const { dispatch(policy_.space(), *this, bytes_of_result(joiner(), result_)); }
  void run() const { reduce_work_items(policy_, functor_, joiner(), result_); }

 private:
  [[nodiscard]] auto joiner() const {
    if constexpr (by_functor) {
      return Joiner<Functor, Value, typename Policy::work_tag>{functor_};
    } else {
      return Joiner<Reducer, Value>{reducer_};
    }
  }

  Functor functor_;
  Policy policy_;
  Reducer reducer_;
  Value* result_;
};

#define TESSEL_DEFINE_PARALLEL_REDUCE(Exec)                                          \
  template <class Functor, class Policy, class Reducer>                              \
  class Kokkos::Impl::ParallelReduce<Functor, Policy, Reducer, Exec>                 \
      : public tessel::detail::reference::Reduction<Functor, Policy, Reducer> {      \
   public:                                                                           \
    using tessel::detail::reference::Reduction<Functor, Policy, Reducer>::Reduction; \
  }

#endif

}  // namespace tessel::detail::reference
