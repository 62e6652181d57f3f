// Counts a program's checks, where GoogleTest may not be at hand.
#pragma once

#include <iostream>

namespace tessel::test {

class Tally {
 public:
  /// The parts name the check, if it fails.
  template <class... Parts>
  void expect(bool holds, const Parts&... parts) {
    ++(holds ? held_ : failed_);
    if (!holds) {
      ((std::cout << "failed: ") << ... << parts) << '\n';
    }
  }

  [[nodiscard]] int exit_status() const {
    std::cout << held_ << " of " << held_ + failed_ << " checks hold\n";
    return failed_ == 0 && held_ > 0 ? 0 : 1;
  }

 private:
  int held_ = 0;
  int failed_ = 0;
};

}  // namespace tessel::test
