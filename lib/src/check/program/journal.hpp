// Says what a checked program has found as soon as it has, so that a crash or MPI_Abort loses nothing: on standard
// error, or to `tessel check`.
#pragma once

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "check/evidence.hpp"
#include "check/launch_outputs.hpp"
#include "check/ledger.hpp"
#include "check/program/settings.hpp"

namespace tessel::detail::check {

class Journal {
 public:
  /// Throws std::invalid_argument if the settings name a file that cannot be used.
  Journal(const Settings& settings, Notebook& notebook);

  /// Takes the notebook's evidence.
  void report();
  void note_launch(const std::string& kernel, u32 site, bool in_full);
  [[nodiscard]] bool wants_outputs() const { return record_.is_open(); }
  void note_output(const LaunchOutput& output);

  /// Sums up. Returns whether there was a fault.
  bool close();

 private:
  static void say(const std::string& text);

  const Settings& settings_;
  Notebook& notebook_;
  Ledger ledger_;
  /// "" or "rank 3: ".
  std::string rank_;
  std::ofstream record_;
  /// With the site of the first launch.
  std::map<std::string, u32> kernels_;
  u64 launches_ = 0;
  u64 launches_in_full_ = 0;
};

}  // namespace tessel::detail::check
