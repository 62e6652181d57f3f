// Puts the host's questions to sorted keys on the device.
#pragma once

#include <vector>

#include "mpi/arena.hpp"

namespace tessel::detail::mpi {

class Prober {
 public:
  Prober(Arena& arena, i64 most_probes)
      : probes_(arena.take(most_probes * i64{sizeof(Probe)})), answers_(arena.take(most_probes * i64{sizeof(i64)})) {}

  std::vector<i64> ask(Device& device, Sorter& sorter, const void* keys, const std::vector<Probe>& probes) const {
    const auto count = static_cast<i64>(probes.size());
    std::vector<i64> answers(probes.size());
    device.upload(probes_.data(), probes.data(), count * i64{sizeof(Probe)});
    sorter.answer(keys, probes_.data<Probe>(), answers_.data<i64>(), count);
    device.download(answers.data(), answers_.data(), count * i64{sizeof(i64)});
    return answers;
  }

 private:
  Arena::Buffer probes_;
  Arena::Buffer answers_;
};

}  // namespace tessel::detail::mpi
