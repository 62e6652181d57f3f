// How the ranks of one call come to succeed or fail together.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <tessel/detail/core/bits.hpp>

namespace tessel::mpi {

class Communicator;
struct Share;

}  // namespace tessel::mpi

namespace tessel::detail::mpi {

class Network;

struct CommunicatorAccess {
  static Network& network(tessel::mpi::Communicator& comm);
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
      if (outcome_ == Outcome::good) {
        step();
      }
    } catch (const std::invalid_argument& error) {
      fail(Outcome::bad_argument, error.what());
    } catch (const std::exception& error) {
      fail(Outcome::failure, std::string("tessel::") + function_ + ": " + error.what());
    }
  }

  /// Fails the call if the workspace's kernels have met bad data. The workspace then forgets that, so `agree` puts it
  /// before any other failure.
  template <class Workspace>
  void take_faults(Workspace& workspace) {
    try {
      if (outcome_ != Outcome::bad_data) {
        workspace.throw_fault();
      }
    } catch (const std::exception& error) {
      fail(Outcome::bad_data, error.what());
    }
  }

  /// Has `agree` reject the call unless every rank has this digest. `what` is the subject of its message.
  void require_same(const char* what, const Digest& digest) { shared_.at(shared_count_++) = {what, digest.value()}; }

  /// Collective. Throws the same exception on every rank if an attempt failed on any, or if they differ.
  void agree();

 private:
  enum class Outcome { good, bad_argument, failure, bad_data };
  struct Shared {
    const char* what = "";
    u64 digest = 0;
  };
  /// The message of `agree` has one size, so that ranks that have come from different calls still meet.
  static constexpr std::size_t max_shared = 4;

  void fail(Outcome outcome, const std::string& message) {
    outcome_ = outcome;
    message_ = message;
  }
  [[noreturn]] void raise_from(int rank);

  Network& network_;
  const char* function_;
  Outcome outcome_ = Outcome::good;
  std::string message_;
  std::array<Shared, max_shared> shared_;
  std::size_t shared_count_ = 0;
};

}  // namespace tessel::detail::mpi
