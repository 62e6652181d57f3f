// What the command line asks for.
#pragma once

#include <string>

#include "pic/plasma.hpp"

namespace pic {

struct Options {
  Plasma plasma{Case::landau, 1 << 20, 32};
  int steps = 400;
  /// 0 leaves it to the space.
  int bin_interval = 0;
  std::string space;
  std::string picture;
};

/// This process among the ranks. job_alone.cpp and job_mpi.cpp each define it, and one of them is built.
class Job {
 public:
  Job(int& argc, char**& argv);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Runs the simulation, between Kokkos::initialize and finalize.
  void run(const Options& options) const;
  /// Ends the other ranks too, which may be waiting for this one.
  [[noreturn]] void fail(int status) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace pic
