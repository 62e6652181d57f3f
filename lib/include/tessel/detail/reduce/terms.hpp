// Where the terms of exact sums come from. A source of terms has
//
//   sums, n                         how many sums it adds to, and its iterations
//   add_on_gpu(team, words, stride) adds the thread's part of the launch to ExactSums that are `stride` words apart
//   add_on_cpu(share, words)        adds a share to ExactSums that lie together, and that other teams add to
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/reduce/accumulator.hpp>
#include <tessel/detail/team/elements.hpp>
#include <tessel/detail/team/plus.hpp>
#include <tessel/detail/team/scan.hpp>
#include <tessel/detail/team/vector_load.hpp>
#include <utility>

namespace tessel::detail::reduce {

/// Those that loop(i, sum...) adds, for i in [0, n). `Sum` is, or derives from, Accumulator. `Quick` is
/// that of Expansion::add. A CPU calls loop.run(begin, end, sum...) instead.
template <class Sum, int Sums, class Loop, int InFlight = tuning::iterations_in_flight(Sums), int Quick = 2>
struct LoopTerms {
  static constexpr int sums = Sums;
  static constexpr int in_flight = InFlight;
  Loop loop;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void add_on_gpu(const Team& team, u64* words, int stride) const {
    Expansion expansions[Sums];
    TESSEL_UNROLL
    for (int k = 0; k < Sums; ++k) {
      expansions[k].start(words + k * stride);
    }
    constexpr i64 batch = i64{InFlight} * Team::threads;
    const i64 batched = InFlight > 1 && n > team.launch_size() ? n / batch * batch : 0;
    if constexpr (InFlight > 1) {
      TESSEL_UNROLL_BY(1)
      for (i64 first = team.index() * batch + team.rank(); first < batched; first += team.count() * batch) {
        iterate<InFlight>(first, Team::threads, expansions);
      }
    }
    TESSEL_UNROLL_BY(1)
    for (i64 i = batched + team.launch_rank(); i < n; i += team.launch_size()) {
      iterate<1>(i, 0, expansions);
    }
    TESSEL_UNROLL
    for (int k = 0; k < Sums; ++k) {
      expansions[k].finish();
    }
  }

  void add_on_cpu(const Share& share, u64* words) const {
    add_on_cpu(share, words, std::make_integer_sequence<int, Sums>());
  }

 private:
  TESSEL_FUNCTION static Accumulator& inside(Accumulator& sum) { return sum; }

  /// With all inlined, and no index into `each` but a constant, the accumulators stay in registers.
  template <int... K>
  __attribute__((flatten)) void add_on_cpu(const Share& share, u64* words,
                                           std::integer_sequence<int, K...> /*k*/) const {
    TermBatch batches[Sums];
    Sum each[Sums];
    (inside(each[K]).start(batches[K]), ...);
    // Unlike the closure, a copy cannot be changed by a flush, so its members stay in registers.
    const Loop own = loop;
    own.run(share.begin, share.begin + share.size, each[K]...);
    (inside(each[K]).finish_batch(), ...);
    for (int k = 0; k < Sums; ++k) {
      batches[k].add_to(words + k * ExactSum<true>::words);
    }
  }

  template <int... K>
  TESSEL_FUNCTION static void call(const Loop& body, i64 i, Sum (&each)[Sums], std::integer_sequence<int, K...> /*k*/) {
    body(i, each[K]...);
  }

  template <int Count>
  TESSEL_FUNCTION void iterate(i64 first, int step, Expansion (&expansions)[Sums]) const {
    Sum each[Count][Sums];
    TESSEL_UNROLL
    for (int j = 0; j < Count; ++j) {
      TESSEL_UNROLL
      for (int k = 0; k < Sums; ++k) {
        inside(each[j][k]).start(expansions[k]);
      }
      call(loop, first + j * step, each[j], std::make_integer_sequence<int, Sums>());
    }
    TESSEL_UNROLL
    for (int j = 0; j < Count; ++j) {
      TESSEL_UNROLL
      for (int k = 0; k < Sums; ++k) {
        inside(each[j][k]).template finish_iteration<Quick>();
      }
    }
  }
};

/// Calls add(place, sum...) for each of the places.
template <class Add, class Places>
struct ElementLoop {
  Add add;
  Places places;

  template <class... Sums>
  TESSEL_FUNCTION void operator()(i64 i, Sums&... sums) const {
    add(places[i], sums...);
  }

  template <class... Sums>
  void run(i64 begin, i64 end, Sums&... sums) const {
    for_each_element(places, begin, end, [&](Elements::Element place) { add(place, sums...); });
  }
};

/// The terms of `sum`, for real or complex numbers.
template <class T>
struct AddElement {
  const T* x;

  TESSEL_FUNCTION void operator()(Elements::Element place, Accumulator& sum) const { sum.add(x[place.offset]); }
  TESSEL_FUNCTION void operator()(Elements::Element place, Accumulator& real, Accumulator& imaginary) const {
    const T element = x[place.offset];
    real.add(element.real());
    imaginary.add(element.imag());
  }
};

/// The terms of `dot`.
template <class T>
struct AddProduct {
  const T* x;
  const T* y;

  TESSEL_FUNCTION void operator()(Elements::Element place, Accumulator& sum) const {
    sum.add(rounded_product(x[place.offset], y[place.number]));
  }
  TESSEL_FUNCTION void operator()(Elements::Element place, Accumulator& real, Accumulator& imaginary) const {
    const T a = x[place.offset];
    const T b = y[place.number];
    real.add(rounded_product(a.real(), b.real()));
    real.add(rounded_product(a.imag(), b.imag()));
    imaginary.add(rounded_product(a.real(), b.imag()));
    imaginary.add(-rounded_product(a.imag(), b.real()));
  }
};

template <class Integer, class Places>
struct IntegerTerms {
  static constexpr int sums = 1;
  static constexpr int in_flight = 16;
  const Integer* x;
  Places places;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void add_on_gpu(const Team& team, u64* words, int /*stride*/) const {
    Partial own{};
    if constexpr (std::is_same_v<Places, ContiguousElements>) {
      for_each_vectorised<4>(team, Strided<const Integer>{x}, n, [&](Integer term) { own = own + partial(term); });
    } else {
      for (i64 i = team.launch_rank(); i < n; i += team.launch_size()) {
        own = own + partial(x[places[i].offset]);
      }
    }
    const Wide total = warp_total(team, widened(own), Plus());
    if (team.lane() == 0) {
      ExactSum<true>(words).add_integer(total);
    }
  }

  void add_on_cpu(const Share& share, u64* words) const {
    constexpr i64 most_terms = i64{1} << 31;
    for (i64 first = share.begin, end = share.begin + share.size; first < end; first += most_terms) {
      Partial own{};
      for_each_element(places, first, min(end, first + most_terms),
                       [&](Elements::Element place) { own = own + partial(x[place.offset]); });
      ExactSum<true>(words).add_integer(widened(own));
    }
  }

 private:
  /// Holds 2^31 terms, which is more than a GPU's thread gets.
  using Partial = std::conditional_t<sizeof(Integer) <= 4, i64, Wide>;

  TESSEL_FUNCTION static Partial partial(Integer term) {
    if constexpr (sizeof(Integer) <= 4) {
      return term;
    } else {
      return Wide::of(term);
    }
  }
};

}  // namespace tessel::detail::reduce
