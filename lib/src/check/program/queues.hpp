// The work that each instance has been given since its last fence. Only a fence orders it with anything else.
#pragma once

#include <algorithm>
#include <string>
#include <tessel/detail/check/program.hpp>
#include <tessel/detail/core/bits.hpp>
#include <vector>

namespace tessel::detail::check {

/// A kernel, a copy or a fill. Their numbers rise from 1, across all instances.
struct Operation {
  u64 number = 0;
  int instance = no_instance;
  /// As a report gives it, such as `kernel "push"`. It outlives the operation.
  const std::string* name = nullptr;
  u32 site = 0;
};

class Queues {
 public:
  int add_instance() {
    queues_.emplace_back();
    return static_cast<int>(queues_.size()) - 1;
  }

  Operation begin(int instance, const std::string& name, u32 site) {
    const Operation operation{++count_, instance, &name, site};
    if (instance != no_instance) {
      queues_[instance].queued.push_back(operation);
    }
    return operation;
  }

  void fence(int instance) {
    queues_[instance].fenced = count_;
    queues_[instance].queued.clear();
  }

  [[nodiscard]] int instances() const { return static_cast<int>(queues_.size()); }
  /// The instance's operations up to this one have ended.
  [[nodiscard]] u64 fenced(int instance) const { return queues_[instance].fenced; }

  /// For one that has not been fenced.
  [[nodiscard]] const Operation& find(int instance, u64 number) const {
    const std::vector<Operation>& queued = queues_[instance].queued;
    return *std::partition_point(queued.begin(), queued.end(),
                                 [&](const Operation& one) { return one.number < number; });
  }

 private:
  struct Queue {
    u64 fenced = 0;
    std::vector<Operation> queued;
  };

  std::vector<Queue> queues_{1};
  u64 count_ = 0;
};

}  // namespace tessel::detail::check
