// The manual's snippets on single calls. This is compiled, and not linked or run.
#include <gtest/gtest.h>

#include <tessel/banded.hpp>
#include <tessel/block_tridiagonal.hpp>
#include <tessel/check.hpp>
#include <tessel/compact.hpp>
#include <tessel/digest.hpp>
#include <tessel/fill.hpp>
#include <tessel/histogram.hpp>
#include <tessel/lu.hpp>
#include <tessel/math.hpp>
#include <tessel/queue.hpp>
#include <tessel/random.hpp>
#include <tessel/reduce.hpp>
#include <tessel/scan.hpp>
#include <tessel/scatter.hpp>
#include <tessel/select.hpp>
#include <tessel/shuffle.hpp>
#include <tessel/sort.hpp>
#include <tessel/sums.hpp>
#include <tessel/tridiagonal.hpp>

struct Vector3;

template <>
struct tessel::copy_as_bytes<Vector3> : std::true_type {};

namespace manual {

using Space = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<Space>::member_type;
using On = tessel::Context<Space>;
using Ints = Kokkos::View<int*>;
using Reals = Kokkos::View<double*>;
using Table = Kokkos::View<double**>;
using Status = Kokkos::View<int>;

struct Particle {
  int cell;
};

struct Piece {
  int begin;
  int end;
};

void calls(const Reals& x, const Ints& id) {
  tessel::Context ctx{Kokkos::DefaultExecutionSpace()};
  tessel::sort_by_key(ctx, x, id);
  ctx.wait();
}

void sorts(On& on, const Reals& keys, const Ints& values, const Ints& permutation, const Ints& offsets,
           const Kokkos::View<Particle*>& particles) {
  tessel::sort(on, keys);
  tessel::sort_by_key(on, keys, values);
  tessel::argsort(on, keys, permutation, {tessel::Order::descending});
  tessel::segmented_sort(on, offsets, keys);
  tessel::segmented_sort_by_key(on, offsets, keys, values);
  // clang-format off
  tessel::sort(on, particles, KOKKOS_LAMBDA(const Particle& a, const Particle& b) { return a.cell < b.cell; });
  // clang-format on
}

// clang-format off
void sort_a_bundle(On& on, const Reals& keys, const Reals& x, const Table& v, const Ints& id) {
  tessel::sort_by_key(on, keys, tessel::views(x, v, id));
}

double exact_sums(On& on, const Table& field, const Reals& x, const Reals& y, const Reals& m, const Reals& v,
                  const Ints& id, int n, const Kokkos::View<double>& energy) {
  const double s = tessel::sum(on, field);
  const double d = tessel::dot(on, x, y);
  tessel::parallel_sum(on, "energy", n, KOKKOS_LAMBDA(std::int64_t i, tessel::Sum& e) { e += m(i) * v(i) * v(i); }, energy);
  const std::uint64_t hash = tessel::digest(on, tessel::views(x, v, id));
  return hash == 0 ? s : d;
}

void segments(On& on, const Ints& offsets, const Reals& values, const Reals& results, const Ints& keys,
              const Ints& unique_keys, const Status& count) {
  tessel::segmented_reduce(on, offsets, values, results);
  tessel::reduce_by_key(on, keys, values, unique_keys, results, count);
  tessel::segmented_reduce(on, offsets, values, results, 0.0, KOKKOS_LAMBDA(double a, double b) { return a < b ? b : a; });
}

KOKKOS_FUNCTION void sums_in_a_team(const Member& member, int n, const Table& a, int j, const Reals& shares) {
  const double column = tessel::team::sum(member, n, [&](std::int64_t i) { return a(i, j); });
  tessel::team::inclusive_scan(member, n, [&](std::int64_t i) { return a(i, j) / column; }, shares);
}

void scans(On& on, const Reals& weights, const Ints& counts, const Ints& offsets, const Reals& peaks) {
  tessel::inclusive_scan(on, weights, weights);
  tessel::exclusive_scan(on, counts, offsets);
  tessel::inclusive_scan(on, weights, peaks, 0.0, KOKKOS_LAMBDA(double a, double b) { return a < b ? b : a; });
}

std::int64_t selections(On& on, int n, const Reals& x, const Reals& v, const Reals& hot_x, const Reals& hot_v,
                        const Ints& indices, const Status& count) {
  const auto is_hot = KOKKOS_LAMBDA(std::int64_t i) { return v(i) > 3; };
  tessel::find_all(on, n, is_hot, indices, count);
  tessel::copy_if(on, is_hot, tessel::views(x, v), tessel::views(hot_x, hot_v), count);
  const std::int64_t cold = tessel::remove_if(on, is_hot, tessel::views(x, v));
  return cold;
}
// clang-format on

void binning(On& on, const Ints& cell, const Ints& offsets, const Reals& x, const Table& v, const Ints& new_cell,
             const Reals& new_x, const Table& new_v) {
  tessel::bin_by_key(on, cell, offsets, tessel::views(cell, x, v), tessel::views(new_cell, new_x, new_v));
  tessel::bin_by_key(on, cell, offsets, tessel::views(cell, x, v));
}

void deposition(On& on, const Table& grid, double largest_charge, int n, const Ints& i, const Ints& j,
                const Reals& charge) {
  tessel::ScatterSums sums(on, grid, /*bound=*/largest_charge);
  using GridOf = tessel::ScatterSums<2>::Accumulator;
  tessel::parallel_deposit(
      on, "deposit", n, KOKKOS_LAMBDA(std::int64_t p, GridOf & grid_of) { grid_of(i(p), j(p)) += charge(p); }, sums);
  Kokkos::parallel_for(
      "deposit", Kokkos::RangePolicy<>(on.space(), 0, n), KOKKOS_LAMBDA(int p) {
        auto grid_of = sums.access();
        grid_of(i(p), j(p)) += charge(p);
      });
  sums.drain(on, grid);
}

void moves(On& on, const Ints& permutation, const Reals& x, const Table& v, const Ints& id, const Ints& indices,
           const Table& source, const Table& destination, const Ints& sorted_keys, const Ints& offsets) {
  tessel::permute(on, permutation, tessel::views(x, v, id));
  tessel::gather(on, indices, source, destination);
  tessel::bin_offsets(on, sorted_keys, offsets);
}

void histograms(On& on, const Reals& samples, int count, double low, double high, const Ints& counts,
                const Reals& weights, const tessel::UniformBins& bins, const Reals& sums) {
  tessel::histogram(on, samples, tessel::UniformBins{count, low, high}, counts);
  tessel::weighted_histogram(on, samples, weights, bins, sums);
}

void histograms(On& on, const Table& points, const tessel::UniformBins& x_bins, const tessel::UniformBins& y_bins,
                const Kokkos::View<int**>& counts) {
  tessel::histogram(on, points, std::tuple{x_bins, y_bins}, counts);
}

void dense(On& on, const Table& a, const Ints& pivots, const Reals& b, const Status& status, const Table& l,
           const Table& u, const Kokkos::View<double>& sign, const Kokkos::View<double>& log_magnitude) {
  tessel::lu_factor(on, a, pivots, status);
  tessel::lu_solve(on, a, pivots, b);
  tessel::lu_solve(on, a, pivots, b, {tessel::Transpose::transpose});
  tessel::solve(on, a, b, status, {tessel::Pivoting::none});
  tessel::lu_unpack(on, a, l, u);
  tessel::lu_log_determinant(on, a, pivots, sign, log_magnitude);
}

double condition(On& on, const Table& a, const Ints& pivots, const Status& status) {
  const double norm = tessel::one_norm(on, a);
  tessel::lu_factor(on, a, pivots, status);
  const double rcond = tessel::lu_condition(on, a, norm);
  return rcond;
}

void conditions(On& on, const Kokkos::View<double***>& a, const Kokkos::View<int**>& pivots, const Ints& status,
                const Reals& norms, const Reals& rconds) {
  tessel::one_norm(on, a, norms);
  tessel::lu_factor(on, a, pivots, status);
  tessel::lu_condition(on, a, norms, rconds);
}

void banded(On& on, const Table& band, int lower_width, int upper_width, const Ints& pivots, const Reals& b,
            const Status& status) {
  tessel::banded_factor(on, band, lower_width, upper_width, pivots, status);
  tessel::banded_solve(on, band, lower_width, upper_width, pivots, b);
  tessel::banded_solve(on, band, lower_width, upper_width, pivots, b, {tessel::Transpose::transpose});
  tessel::banded_factor_and_solve(on, band, lower_width, upper_width, pivots, b, status);
}

void tridiagonal(On& on, const Reals& lower, const Reals& diagonal, const Reals& upper, const Reals& b,
                 const Status& status) {
  tessel::tridiagonal_solve(on, lower, diagonal, upper, b, status, {/*periodic=*/true});

  tessel::TridiagonalFactors<double> factors;
  tessel::tridiagonal_factor(on, lower, diagonal, upper, factors, status);
  tessel::tridiagonal_solve(on, factors, b);

  tessel::tridiagonal_solve(on, lower, diagonal, upper, b, status, {/*periodic=*/false, /*partitioned=*/true});
}

void lines_of_a_field(On& on, const tessel::TridiagonalFactors<double>& factors, const Kokkos::View<double***>& u) {
  const Kokkos::LayoutStride y_last(u.extent(0), u.stride(0), u.extent(2), u.stride(2), u.extent(1), u.stride(1));
  const Kokkos::View<double***, Kokkos::LayoutStride> along_y(u.data(), y_last);
  tessel::tridiagonal_solve(on, factors, along_y);
}

using Blocks = Kokkos::View<double***>;

void block_tridiagonal(On& on, const Blocks& lower, const Blocks& diagonal, const Blocks& upper,
                       const Kokkos::View<int**>& pivots, const Table& b, const Status& status) {
  tessel::block_tridiagonal_factor(on, lower, diagonal, upper, pivots, status);
  tessel::block_tridiagonal_solve(on, lower, diagonal, upper, pivots, b);
  tessel::block_tridiagonal_factor_and_solve(on, lower, diagonal, upper, pivots, b, status);
}

KOKKOS_FUNCTION int in_a_kernel(const Member& member, const Table& a, const Reals& lower, const Reals& diagonal,
                                const Reals& upper, const Reals& b, const Reals& workspace) {
  const int status = tessel::team::solve(member, a, b);
  const int alone = tessel::thread::tridiagonal_solve(lower, diagonal, upper, b, workspace);
  return status + alone;
}

KOKKOS_FUNCTION void draws(std::uint64_t i, const Reals& x, const Reals& v) {
  tessel::Random rng(/*seed=*/42, /*stream=*/i, /*step=*/0);
  x(i) = rng.uniform<float>();
  v(i) = rng.normal<double>();
}

KOKKOS_FUNCTION double functions(double density, double x, double y, double rate, double dt) {
  const double pressure = tessel::pow(density, 1.4);
  const double angle = tessel::atan2(y, x);
  const double decayed = -tessel::expm1(-rate * dt);
  return pressure + angle + decayed;
}

KOKKOS_FUNCTION double more_draws(tessel::Random& rng, double rate, double dt) {
  const Kokkos::Array<double, 3> kick = rng.normals<double, 3>();
  const double wait = rng.exponential<double>() / rate;
  const std::int64_t decays = rng.poisson(rate * dt);
  return kick[0] + wait + static_cast<double>(decays);
}

void fills(On& on, const Table& velocities, const Reals& x, const Table& v, const Ints& id, std::uint32_t epoch) {
  tessel::fill_normal(on, velocities, /*mean=*/0, /*deviation=*/1, {/*seed=*/42});
  tessel::shuffle(on, tessel::views(x, v, id), {/*seed=*/42, /*step=*/epoch});
}

void tournaments(On& on, const Reals& fitness, const Kokkos::View<Particle*>& individuals, const Ints& winners,
                 const Table& genes, const Table& parents) {
  const auto less = KOKKOS_LAMBDA(const Particle& a, const Particle& b) { return a.cell < b.cell; };
  tessel::TournamentOptions options;
  options.size = 4;
  tessel::tournament_select(on, fitness, winners, options);
  tessel::tournament_select(on, individuals, winners, less, options);
  tessel::gather(on, winners, genes, parents);
}

// clang-format off
void queues(On& on, const Table& image, const Kokkos::View<Piece*>& first_tasks) {
  tessel::for_each_tile(on, "label", tessel::tiling_of(image, 16, 16),
      KOKKOS_LAMBDA(const Member& member, const tessel::Tile& tile) {
        tessel::for_each_cell(member, tile, [&](std::int64_t row, std::int64_t col) { image(row, col) = 1; });
      });
  tessel::run_tasks(on, "label", first_tasks,
      KOKKOS_LAMBDA(const Member& member, const Piece& piece, const tessel::Spawner<Piece, Space>& spawn) {
        if (const int middle = (piece.begin + piece.end) / 2; middle > piece.begin) {
          Kokkos::single(Kokkos::PerTeam(member), [&] { spawn(Piece{piece.begin, middle}); });
        }
      });
}
// clang-format on

template <class Exec, class Matrix>
Kokkos::View<double*, typename Exec::memory_space> row_sums(const Exec& exec, const Matrix& matrix);

void checking(const Table& matrix) {
  auto report = tessel::check("row sums", [&](auto exec, tessel::Outputs& out) {
    out.add("sums", row_sums(exec, tessel::mirror(exec, matrix)));
  });
  EXPECT_TRUE(report.ok()) << report;
}

void reference(const Kokkos::View<double*, Kokkos::HostSpace>& x) {
  tessel::Reference exec({/*lanes=*/64, /*seed=*/7, /*auto_team_size=*/128});
  tessel::sort(exec, x);
}

void named_device(const Kokkos::View<double*, Kokkos::HostSpace>& x) {
  tessel::ReferenceOptions options;
  options.device = "L40S";
  tessel::sort(tessel::Reference(options), x);
}

}  // namespace manual
