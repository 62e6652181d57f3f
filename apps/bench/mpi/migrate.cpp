// Times the migration of rows of 7 doubles, of which a share goes to the next rank or the one before.
#include <Kokkos_Core.hpp>
#include <array>
#include <cstdio>
#include <numeric>
#include <tessel/mpi.hpp>
#include <tessel/random.hpp>

#include "bench/mpi/parts.hpp"

namespace tessel::bench::ranks {

/// Each column of a row holds the row's global number.
class MigratingRows {
 public:
  static constexpr int columns = 7;

  explicit MigratingRows(std::int64_t room) {
    for (auto& column : columns_) {
      bundle_.add(column = Column("column", room));
    }
  }

  [[nodiscard]] const Bundle& bundle() const { return bundle_; }

  void fill(std::int64_t first, std::int64_t count) const {
    for (const Column& column : columns_) {
      std::iota(column.data(), column.data() + count, static_cast<double>(first));
    }
  }

  /// Whether the first rows are whole, and belongs(number) holds for each.
  template <class Belongs>
  [[nodiscard]] bool hold(std::int64_t count, const Belongs& belongs) const {
    bool right = true;
    for (std::int64_t i = 0; i < count; ++i) {
      right = right && belongs(static_cast<std::int64_t>(columns_[0](i))) &&
              std::all_of(columns_.begin(), columns_.end(), [&](const Column& c) { return c(i) == columns_[0](i); });
    }
    return right;
  }

 private:
  using Column = Kokkos::View<double*, Kokkos::HostSpace>;
  std::array<Column, columns> columns_;
  Bundle bundle_;
};

bool time_migration(mpi::Communicator& comm, std::int64_t rows_on_each) {
  const std::int64_t first = comm.rank() * rows_on_each;
  const MigratingRows rows(rows_on_each + rows_on_each / 8 + 100);
  const MigratingRows others(rows_on_each + rows_on_each / 8 + 100);
  const Kokkos::View<int*, Kokkos::HostSpace> owners("owners", rows_on_each);
  bool right = true;
  for (const double share : {0.0, 0.01}) {
    const auto owner_of = [&](std::int64_t row) {
      const double draw = Random(1, row).uniform();
      const int step = draw >= share ? 0 : draw < share / 2 ? 1 : comm.size() - 1;
      return static_cast<int>((row / rows_on_each + step) % comm.size());
    };
    for (std::int64_t i = 0; i < rows_on_each; ++i) {
      owners(i) = owner_of(first + i);
    }
    const auto time = [&](const char* form, const MigratingRows& result, const auto& migrate) {
      const Context serial{Kokkos::Serial()};
      const double ms = median_ms([&] {
        rows.fill(first, rows_on_each);
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        const std::int64_t count = migrate(serial);
        MPI_Barrier(MPI_COMM_WORLD);
        const double seconds = MPI_Wtime() - start;
        right = result.hold(count, [&](std::int64_t row) { return owner_of(row) == comm.rank(); }) && right;
        right = mpi::held_share(comm, count).total == rows_on_each * comm.size() && right;
        return seconds;
      });
      if (comm.rank() == 0) {
        std::printf("migrate %-10s %2d ranks, %.0f%% leave: %8.3f ms, workspace %.2f MB\n", form, comm.size(),
                    100 * share, ms, static_cast<double>(serial.bytes()) / 1e6);
      }
    };
    time("to others,", others,
         [&](auto& on) { return mpi::migrate(on, comm, owners, rows.bundle(), others.bundle()); });
    time("in place,", rows, [&](auto& on) { return mpi::migrate(on, comm, owners, rows.bundle(), rows.bundle()); });
    time("unordered,", rows, [&](auto& on) { return mpi::migrate_unordered(on, comm, owners, rows.bundle()); });
  }
  return right;
}

}  // namespace tessel::bench::ranks
