// Times each call across ranks that has no part of its own, beside a plain loop and MPI's own collective or messages.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <functional>
#include <numeric>
#include <tessel/fill.hpp>
#include <tessel/mpi.hpp>

#include "bench/mpi/parts.hpp"

namespace tessel::bench::ranks {

/// Each rank has n uniform doubles. The baselines of the sums are inexact, and those of the calls that take rows by
/// their global numbers first gather all rows on every rank.
class CallsOnRanks {
  template <class T>
  using Vector = Kokkos::View<T*, Kokkos::HostSpace>;
  static constexpr int bins = 256;
  /// Each side returns a number, in which the two must agree to this fraction.
  static constexpr double rounding = 1e-9;

 public:
  CallsOnRanks(mpi::Communicator& comm, int n) : comm_(comm), n_(n) {
    fill_uniform(on_, x_, 0, 1, {1, 0, static_cast<std::uint64_t>(comm.rank()) * n});
    fill_integers(on_, indices_, 0, n * comm.size() - 1, {2});
  }

  bool time_all() {
    time_sums();
    time_histograms();
    time_rows();
    time_halo();
    return right_;
  }

 private:
  void row(const char* call, const std::function<double()>& ours, const std::function<double()>& plain,
           double tolerance = rounding) {
    const auto time = [](const std::function<double()>& run, double& result) {
      return median_ms([&] {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        result = run();
        MPI_Barrier(MPI_COMM_WORLD);
        return MPI_Wtime() - start;
      });
    };
    double found = 0;
    double expected = 0;
    const double ms = time(ours, found);
    const double plain_ms = time(plain, expected);
    right_ = right_ && std::abs(found - expected) <= tolerance * std::abs(expected);
    if (comm_.rank() == 0) {
      std::printf("mpi::%-20s %2d ranks of %8d: %9.4f ms; plain MPI %9.4f ms; ratio %5.2f\n", call, comm_.size(), n_,
                  ms, plain_ms, plain_ms / ms);
    }
  }

  template <class Term>
  [[nodiscard]] double plain_sum(const Term& term) const {
    double sum = 0;
    for (int i = 0; i < n_; ++i) {
      sum += term(i);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  void time_sums() {
    const auto square = [x = x_](std::int64_t i) { return x(i) * x(i); };
    row(
        "sum", [&] { return mpi::sum(on_, comm_, x_); }, [&] { return plain_sum(x_); });
    row(
        "dot", [&] { return mpi::dot(on_, comm_, x_, x_); }, [&] { return plain_sum(square); });
    const auto in_loop = [&] {
      double total = 0;
      mpi::parallel_sum(
          on_, comm_, "squares", n_, [=](std::int64_t i, Sum& sum) { sum += square(i); }, total);
      return total;
    };
    row("parallel_sum", in_loop, [&] { return plain_sum(square); });
    row(
        "digest", [&] { return mpi::digest(on_, comm_, x_) != 0 ? 1 : 0; }, [&] { return plain_sum(x_) != 0 ? 1 : 0; });
  }

  /// Returns the first bin.
  [[nodiscard]] double plain_histogram(bool weighted) const {
    double table[bins] = {};
    for (int i = 0; i < n_; ++i) {
      table[static_cast<int>(x_(i) * bins)] += weighted ? x_(i) : 1;
    }
    MPI_Allreduce(MPI_IN_PLACE, table, bins, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return table[0];
  }

  void time_histograms() {
    const UniformBins even{bins, 0, 1};
    const Vector<std::int64_t> counts("counts", bins);
    const Vector<double> sums("sums", bins);
    const ExactSums<Kokkos::Serial> table(on_, bins);
    const auto weighted = [&] { return plain_histogram(true); };
    row(
        "histogram", [&] { return mpi::histogram(on_, comm_, x_, even, counts), static_cast<double>(counts(0)); },
        [&] { return plain_histogram(false); });
    row(
        "weighted_histogram", [&] { return mpi::weighted_histogram(on_, comm_, x_, x_, even, sums), sums(0); },
        weighted);
    const auto merged = [&] {
      weighted_histogram(on_, x_, x_, even, table);
      mpi::merge(on_, comm_, table);
      return table.round(on_, sums), sums(0);
    };
    row("merge", merged, weighted);
  }

  void gather_all() const { MPI_Allgather(x_.data(), n_, MPI_DOUBLE, all_.data(), n_, MPI_DOUBLE, MPI_COMM_WORLD); }

  void time_rows() {
    const Vector<double> out("out", n_);
    const Vector<int> winners("winners", n_);
    const auto plain_gather = [&] {
      gather_all();
      std::transform(indices_.data(), indices_.data() + n_, out.data(), [&](int row) { return all_(row); });
      return out(n_ - 1);
    };
    row(
        "gather", [&] { return mpi::gather(on_, comm_, indices_, x_, out), out(n_ - 1); }, plain_gather);
    const auto plain_sort = [&] { return gather_all(), tessel::sort(on_, all_), all_(comm_.rank() * n_); };
    row(
        "sort", [&] { return mpi::sort(on_, comm_, x_, out), out(0); }, plain_sort);
    TournamentOptions own_part;
    own_part.first_index = static_cast<std::uint64_t>(comm_.rank()) * n_;
    row(
        "tournament_select", [&] { return mpi::tournament_select(on_, comm_, x_, winners), winners(0); },
        [&] { return gather_all(), tournament_select(on_, all_, winners, own_part), winners(0); });

    const Vector<int> owners("owners", n_);
    std::transform(indices_.data(), indices_.data() + n_, owners.data(), [&](int row) { return row / n_; });
    const auto plain_count = [&] {
      std::vector<int> counts(comm_.size());
      std::for_each(owners.data(), owners.data() + n_, [&](int owner) { ++counts[owner]; });
      int arrivals = 0;
      MPI_Reduce_scatter_block(counts.data(), &arrivals, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      return arrivals;
    };
    row(
        "count_arrivals", [&] { return static_cast<double>(mpi::count_arrivals(on_, comm_, owners)); }, plain_count);
  }

  /// The last hundredth of a rank's rows are ghosts of the next rank's first.
  void time_halo() {
    const int count = std::max(1, n_ / 100);
    const int next = (comm_.rank() + 1) % comm_.size();
    const int previous = (comm_.rank() + comm_.size() - 1) % comm_.size();
    const Vector<int> ghosts("ghosts", count);
    const Vector<int> owners("owners", count);
    const Vector<int> rows("rows", count);
    std::iota(ghosts.data(), ghosts.data() + count, n_ - count);
    std::fill_n(owners.data(), count, next);
    std::iota(rows.data(), rows.data() + count, 0);
    const mpi::Halo halo(on_, comm_, ghosts, owners, rows);
    const auto send = [&](const double* from, int to, double* into, int source) {
      MPI_Sendrecv(from, count, MPI_DOUBLE, to, 0, into, count, MPI_DOUBLE, source, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    };
    row(
        "Halo::update", [&] { return halo.update(on_, x_), x_(n_ - 1); },
        [&] { return send(x_.data(), previous, &x_(n_ - count), next), x_(n_ - 1); });
    const ScatterSums sums(on_, x_, 1.0);
    const auto plain_add = [&] {
      send(&x_(n_ - count), next, all_.data(), previous);
      std::transform(x_.data(), x_.data() + count, all_.data(), x_.data(), std::plus());
      return 0;
    };
    row(
        "Halo::add", [&] { return halo.add(on_, sums), 0; }, plain_add);
  }

  mpi::Communicator& comm_;
  int n_;
  Context<Kokkos::Serial> on_;
  Vector<double> x_{"x", static_cast<std::size_t>(n_)};
  Vector<double> all_{"all", x_.size() * comm_.size()};
  Vector<int> indices_{"indices", x_.size()};
  bool right_ = true;
};

bool time_calls(mpi::Communicator& comm, std::int64_t rows_on_each) {
  return CallsOnRanks(comm, static_cast<int>(rows_on_each)).time_all();
}

}  // namespace tessel::bench::ranks
