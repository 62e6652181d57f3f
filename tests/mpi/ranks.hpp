// What the tests across ranks share. Every rank makes the whole input from one seed, and passes on its own part.
//
// A test must not leave early on one rank, so none uses ASSERT.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <tessel/mpi.hpp>
#include <vector>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test::across {

using Host = Kokkos::Serial;

/// Over all ranks, with the default options.
mpi::Communicator& world();

inline bool on_last_rank() { return world().rank() == world().size() - 1; }
inline std::string from_last_rank() { return " (on rank " + std::to_string(world().size() - 1) + ")"; }

/// `good` on every rank but the last.
template <class T>
T spoiled(T good, T bad) {
  return on_last_rank() ? bad : good;
}

/// How rows are dealt to the ranks.
enum class Split { even, on_first, on_last, ragged };
inline const std::vector<Split> splits{Split::even, Split::on_first, Split::on_last, Split::ragged};

/// This rank's rows.
inline mpi::Share part_of(std::int64_t total, Split split) {
  const std::int64_t ranks = world().size();
  std::vector<std::int64_t> starts(ranks + 1, total);
  for (std::int64_t r = 0; r < ranks; ++r) {
    if (split == Split::even) {
      starts[r] = total / ranks * r + std::min(r, total % ranks);
    } else if (split == Split::on_first) {
      starts[r] = r == 0 ? 0 : total;
    } else if (split == Split::on_last) {
      starts[r] = 0;
    } else {
      const std::int64_t place = r == 2 ? 1 : r;  // rank 1 of 3 or more has none
      starts[r] = total * place * place / (ranks * ranks);
    }
  }
  const int rank = world().rank();
  return {starts[rank], starts[rank + 1] - starts[rank], total};
}

/// The elements of those rows, which are `width` wide.
template <class T>
std::vector<T> slice(const std::vector<T>& all, const mpi::Share& part, std::int64_t width = 1) {
  return {all.begin() + part.first * width, all.begin() + (part.first + part.count) * width};
}

template <class T, class Make>
std::vector<T> generated(std::int64_t n, const Make& make) {
  std::vector<T> values(n);
  for (std::int64_t i = 0; i < n; ++i) {
    values[i] = static_cast<T>(make(i));
  }
  return values;
}

template <class T>
std::vector<T> drawn_below(std::int64_t n, std::uint64_t limit, std::uint64_t seed = 1) {
  return generated<T>(n, [=](std::int64_t i) { return Random(seed, i).below(limit); });
}

/// Of both signs and very different sizes, so that any rounding before the last shows.
inline std::vector<double> wild_weights(std::int64_t n) {
  return generated<double>(n, [](std::int64_t i) {
    Random rng(5, i);
    const double digits = rng.uniform<double>() - 0.5;
    return std::ldexp(digits, static_cast<int>(rng.below(80)) - 40);
  });
}

inline std::string describe(std::int64_t total, Split split) {
  return "rank " + std::to_string(world().rank()) + ", " + std::to_string(total) + " rows, split " +
         std::to_string(static_cast<int>(split));
}

/// Three arrays of unlike types and layouts, whose rows are all made from one number each.
template <class Exec>
class Particles {
 public:
  explicit Particles(const std::vector<std::int64_t>& ids)
      : rows_(ids.size()),
        ids_(upload<Exec>(ids)),
        tags_(tags_of(ids), {1, 3}),
        positions_(upload<Exec>(positions_of(ids))) {}

  /// Rows whose number is -1.
  static Particles blank(std::int64_t rows) { return Particles(std::vector<std::int64_t>(rows, -1)); }

  [[nodiscard]] Bundle bundle() const { return views(tags_.view(), app::as_grid(positions_, rows_, 3), ids_); }

  /// Expects these rows first, and blank ones after them.
  void expect(std::vector<std::int64_t> ids) const {
    ids.resize(std::max(ids.size(), rows_), -1);
    EXPECT_TRUE(same_bits(download(ids_), ids));
    EXPECT_TRUE(same_bits(tags_.values(), tags_of(ids)));
    EXPECT_TRUE(same_bits(download(positions_), positions_of(ids)));
  }

 private:
  static std::vector<std::uint8_t> tags_of(const std::vector<std::int64_t>& ids) {
    return generated<std::uint8_t>(ids.size(), [&](std::int64_t i) { return ids[i] * 7; });
  }
  static std::vector<float> positions_of(const std::vector<std::int64_t>& ids) {
    const auto rows = static_cast<std::int64_t>(ids.size());
    return generated<float>(3 * rows, [&](std::int64_t i) { return ids[i % rows] * 3 + i / rows; });
  }

  std::size_t rows_;
  app::Vector<std::int64_t, Exec> ids_;
  Guarded<std::uint8_t, Exec> tags_;
  app::Vector<float, Exec> positions_;
};

template <class Exec>
struct TwoMoments {
  app::Vector<double, Exec> x;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& first, Sum& second) const {
    first += x(i);
    second += x(i) * x(i);
  }
};

inline std::vector<std::int64_t> row_numbers(std::int64_t n) {
  return generated<std::int64_t>(n, [](std::int64_t i) { return i; });
}

}  // namespace tessel::test::across
