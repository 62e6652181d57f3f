// Sums a batch of doubles exactly, in vectors, by error-free extraction (Rump, Ogita and Oishi, 2008).
//
// Adding a term to a far larger number keeps the term's leading bits, and subtracting again leaves the rest. The
// leading bits of a whole batch add up with no rounding, so only a few doubles reach the superaccumulator. A pass takes
// two such slices, which for most data is every bit. So a batch is first tried in one pass that stores nothing, on the
// guess that its terms are as large, and as widely spread, as the last one's.
#include <algorithm>
#include <tessel/detail/core/real_format.hpp>
#include <tessel/detail/reduce/term_batch.hpp>
#include <utility>

#include "backend/fma_target.hpp"
#include "backend/vectors.hpp"

namespace tessel::detail::reduce {
namespace {

using simd::Halves;
using simd::Reals;
using simd::width;
using simd::Words;

/// Enough independent sums to hide the latency of an addition, and few enough for the registers.
constexpr int running_sums = 8;
constexpr int lanes = running_sums / 2 * width;

/// A slice's anchor is this many bits above the terms, so that all of them together do not change its leading bit.
constexpr int headroom = ceil_log2(TermBatch::capacity) + 2;
constexpr int slice_bits = 53 - headroom;
/// Anchors must be normal numbers.
constexpr int least_exponent = -1022 + slice_bits - headroom + 1;
constexpr int most_exponent = 1023 - headroom;
/// Terms that are spread wider than these passes reach are added one by one.
constexpr int most_passes = 3;
/// A guess leaves the next batch this many bits to grow by.
constexpr int guess_slack = 3;

class Largest {
 public:
  void see(const Reals& terms) {
    const auto exponents = Halves(Words(terms) & FloatFormat<u64>::infinity);
    halves_ = exponents > halves_ ? exponents : halves_;
  }

  /// The least e for which every magnitude is below 2^e, or the least that a pass takes; 1025 if one is not finite.
  [[nodiscard]] int exponent() const {
    int most = 0;
    for (int half = 0; half < 2 * width; ++half) {
      most = std::max(most, halves_[half]);
    }
    return std::max((most >> 20) - 1022, least_exponent);
  }

 private:
  Halves halves_ = {};
};

/// `Count` slices of terms that are below 2^exponent.
template <int Count>
class Slices {
 public:
  /// The vectors of terms that it takes side by side.
  static constexpr int vectors = running_sums / Count;

  explicit Slices(int exponent) {
    for (int s = 0; s < Count; ++s) {
      anchors_[s] = 1.5 * power_of_two<double>(exponent + headroom - 1 - s * slice_bits);
      for (int v = 0; v < vectors; ++v) {
        sums_[s][v] = Reals{} + anchors_[s];
      }
    }
  }

  /// Leaves the rest of each term.
  void take(int v, Reals& terms) {
    for (auto& sums : sums_) {
      const Reals grown = sums[v] + terms;
      terms -= grown - sums[v];
      sums[v] = grown;
    }
    left_ |= Words(terms);
  }

  [[nodiscard]] bool left_bits() const { return (left_[0] | left_[1] | left_[2] | left_[3]) << 1 != 0; }

  void add_to(const ExactSum<false>& sum) const {
    for (int s = 0; s < Count; ++s) {
      Reals taken = {};
      for (int v = 0; v < vectors; ++v) {
        taken += sums_[s][v] - anchors_[s];
      }
      sum.add((taken[0] + taken[1]) + (taken[2] + taken[3]));
    }
  }

 private:
  double anchors_[Count] = {};
  Reals sums_[Count][vectors] = {};
  Words left_ = {};
};

template <int Count, class Load>
bool add_by_guess(TermBatch& batch, const Load& load) {
  bool holds = false;
  simd::with_fma([&] {
    Slices<Count> slices(batch.guess);
    Largest largest;
    for (int i = 0; i < TermBatch::capacity; i += Slices<Count>::vectors * width) {
      for (int v = 0; v < Slices<Count>::vectors; ++v) {
        Reals terms;
        load(i + v * width, terms);
        largest.see(terms);
        slices.take(v, terms);
      }
    }
    holds = largest.exponent() <= batch.guess && !slices.left_bits();
    if (holds) {
      slices.add_to(ExactSum<false>(batch.words));
    }
  });
  return holds;
}

/// Adds a full batch, whose terms load(i, vector) gives, and returns true; or adds nothing, if the guess fails.
template <class Load>
bool add_by_guess(TermBatch& batch, const Load& load) {
  if (batch.guess > most_exponent || batch.guess < least_exponent + 2 * slice_bits || batch.guessed_passes > 2) {
    return false;
  }
  return batch.guessed_passes == 1 ? add_by_guess<2>(batch, load) : add_by_guess<4>(batch, load);
}

/// It also makes the next guess.
void add_by_passes(TermBatch& batch, int count) {
  const ExactSum<false> sum(batch.words);
  const int padded = static_cast<int>(ceil_div(count, lanes)) * lanes;
  std::fill(batch.terms + count, batch.terms + padded, 0.0);
  auto* const terms = reinterpret_cast<Reals*>(batch.terms);
  bool bits_left = count > 0;
  batch.guess = TermBatch::no_guess;
  simd::with_fma([&] {
    for (int pass = 0; pass < most_passes && bits_left; ++pass) {
      Largest largest;
      for (int i = 0; i < padded / width; ++i) {
        largest.see(terms[i]);
      }
      if (largest.exponent() > most_exponent) {
        return;
      }
      batch.guess = pass == 0 ? largest.exponent() + guess_slack : batch.guess;
      batch.guessed_passes = pass + 1;
      Slices<2> slices(largest.exponent());
      for (int i = 0; i < padded / width; i += Slices<2>::vectors) {
        for (int v = 0; v < Slices<2>::vectors; ++v) {
          Reals some = terms[i + v];
          slices.take(v, some);
          terms[i + v] = some;
        }
      }
      slices.add_to(sum);
      bits_left = slices.left_bits();
    }
  });
  for (int i = 0; bits_left && i < count; ++i) {
    sum.add(batch.terms[i]);
  }
}

template <class Term>
void add_terms(const Share& share, u64* words, const Term& term) {
  TermBatch batch;
  for (i64 first = share.begin, end = share.begin + share.size; first < end; first += TermBatch::capacity) {
    const int count = static_cast<int>(min<i64>(TermBatch::capacity, end - first));
    const auto load = [first, term](int i, Reals& terms) { term(first + i, terms); };
    if (count < TermBatch::capacity || !add_by_guess(batch, load)) {
      simd::with_fma([&] {
        for (int i = 0; i < count; ++i) {
          term(first + i, batch.terms[i]);
        }
      });
      add_by_passes(batch, count);
    }
  }
  batch.add_to(words);
}

/// Element i of x, or its product with that of y; or a vector of those from i on.
template <class Real, bool Products>
struct Terms {
  const Real* x;
  const Real* y;

  void operator()(i64 i, double& term) const { term = Products ? x[i] * y[i] : x[i]; }

  void operator()(i64 i, Reals& terms) const {
    // NOLINTNEXTLINE(modernize-use-using): an alias would drop the attribute of a dependent type
    typedef Real Own __attribute__((vector_size(sizeof(Real) * width), aligned(sizeof(Real))));
    Own own = *reinterpret_cast<const Own*>(x + i);
    if constexpr (Products) {
      own *= *reinterpret_cast<const Own*>(y + i);
    }
    terms = __builtin_convertvector(own, Reals);
  }
};

/// Copies the lines into a batch.
template <bool Products, class Real>
void add_lines(const RealTerms<Real>& terms, const Share& share, u64* words) {
  TermBatch batch;
  int held = 0;
  const Elements::Element step = terms.places.step();
  terms.places.for_each_line(share.begin, share.begin + share.size, [&](Elements::Element first, i64 length) {
    for (i64 done = 0; done < length;) {
      const int count = static_cast<int>(min<i64>(length - done, TermBatch::capacity - held));
      const Real* const x = terms.x + first.offset + done * step.offset;
      const Real* const y = Products ? terms.y + first.number + done * step.number : x;
      double* const to = batch.terms + held;
      for (int k = 0; k < count; ++k) {
        to[k] = Products ? x[k * step.offset] * y[k * step.number] : x[k * step.offset];
      }
      done += count;
      if (held += count; held == TermBatch::capacity) {
        batch.flush(std::exchange(held, 0));
      }
    }
  });
  batch.flush(held);
  batch.add_to(words);
}

}  // namespace

void TermBatch::flush(int count) noexcept {
  const auto load = [this](int i, Reals& some) { some = *reinterpret_cast<const Reals*>(terms + i); };
  if (count < capacity || !add_by_guess(*this, load)) {
    add_by_passes(*this, count);
  }
}

template <class Real>
void RealTerms<Real>::add_on_cpu(const Share& share, u64* words) const {
  if (!places.are_contiguous()) {
    y == nullptr ? add_lines<false>(*this, share, words) : add_lines<true>(*this, share, words);
  } else if (y == nullptr) {
    add_terms(share, words, Terms<Real, false>{x, y});
  } else {
    add_terms(share, words, Terms<Real, true>{x, y});
  }
}

template struct RealTerms<float>;
template struct RealTerms<double>;

}  // namespace tessel::detail::reduce
