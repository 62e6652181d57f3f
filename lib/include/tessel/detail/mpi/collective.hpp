// How the ranks of one call come to succeed or fail together.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/reduce/superaccumulator.hpp>

namespace tessel::mpi {

class Communicator;
struct Share;

}  // namespace tessel::mpi

namespace tessel::detail::mpi {

class Network;

struct CommunicatorAccess {
  static Network& network(tessel::mpi::Communicator& comm);
  static std::weak_ptr<Network> watch(tessel::mpi::Communicator& comm);
};

/// A 64-bit FNV-1a hash, for telling whether ranks were given the same thing.
class Digest {
 public:
  Digest& add_bytes(const void* data, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes; ++i) {
      value_ = (value_ ^ static_cast<const unsigned char*>(data)[i]) * 0x100000001b3;
    }
    return *this;
  }

  Digest& add_text(const std::string& text) { return add_bytes(text.c_str(), text.size() + 1); }

  template <class... Scalars>
  Digest& add(Scalars... each) {
    (add_bytes(&each, sizeof each), ...);
    return *this;
  }

  [[nodiscard]] u64 value() const { return value_; }

 private:
  u64 value_ = 0xcbf29ce484222325;
};

/// What a rank adds in the step in which the ranks agree.
struct Addends {
  reduce::ExactWords sums;
  /// Added modulo 2^64.
  u64 hash = 0;
};

struct Failure {
  enum class Kind { none, bad_argument, other } kind = Kind::none;
  /// The most urgent is raised, since it may have caused the others.
  enum class Urgency { of_this_call, bad_data, deferred } urgency = Urgency::of_this_call;
  std::string message;
};

/// Whatever can fail on one rank alone goes in an `attempt`, and an `agree` comes before the next message.
class Collective {
 public:
  /// `function` is the call's name after "tessel::".
  Collective(Network& network, const char* function) : network_(network), function_(function) {}
  Collective(tessel::mpi::Communicator& comm, const char* function)
      : Collective(CommunicatorAccess::network(comm), function) {}

  [[nodiscard]] Network& network() const { return network_; }
  [[nodiscard]] const char* function() const { return function_; }

  /// Runs a step unless one has failed, and keeps what it throws for `agree`.
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (is_good()) {
        step();
      }
    } catch (const std::invalid_argument& error) {
      failure_ = {Failure::Kind::bad_argument, Failure::Urgency::of_this_call, error.what()};
    } catch (const std::exception& error) {
      failure_ = {Failure::Kind::other, Failure::Urgency::of_this_call,
                  std::string("tessel::") + function_ + ": " + error.what()};
    }
  }

  /// Fails the call if the workspace's kernels have met bad data. The workspace then forgets that, so `agree` puts it
  /// before any other failure of this call.
  template <class Workspace>
  void take_faults(Workspace& workspace) {
    try {
      if (failure_.urgency != Failure::Urgency::bad_data) {
        workspace.throw_fault();
      }
    } catch (const std::exception& error) {
      failure_ = {Failure::Kind::other, Failure::Urgency::bad_data, error.what()};
    }
  }

  /// Whether nothing has failed on this rank.
  [[nodiscard]] bool is_good() const { return failure_.kind == Failure::Kind::none; }

  /// Has `agree` reject the call unless every rank has this digest. `what` is the subject of its message.
  void require_same(const char* what, const Digest& digest) { shared_.at(shared_count_++) = {what, digest.value()}; }

  /// Collective. Throws the same exception on every rank if an attempt failed on any, or if they differ. Otherwise it
  /// replaces the addends, if there are any, by their totals.
  void agree(Addends* addends = nullptr);

  /// Ends a call that has no `agree`: the communicator's next one raises its failure.
  void defer() const;

  /// Of the call, and of all that must be the same.
  [[nodiscard]] u64 fingerprint() const;

  /// The message of `agree` has one size, so that ranks that have come from different calls still meet.
  static constexpr std::size_t max_shared = 4;

 private:
  struct Shared {
    const char* what = "";
    u64 digest = 0;
  };

  [[noreturn]] void raise_from(int rank);

  Network& network_;
  const char* function_;
  Failure failure_;
  std::array<Shared, max_shared> shared_;
  std::size_t shared_count_ = 0;
};

}  // namespace tessel::detail::mpi
