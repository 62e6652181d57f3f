#include "check/barrier_sites.hpp"

namespace tessel::own {

Barriers& barriers() {
  static Barriers all;
  return all;
}

bool stands(const char* file, int line) {
  static BarrierSite last;
  if (last.first.data() != file || last.second != line || barriers().reached.empty()) {
    last = {file, line};
    barriers().reached.insert(last);
  }
  return line != barriers().deleted.second || last != barriers().deleted;
}

}  // namespace tessel::own
