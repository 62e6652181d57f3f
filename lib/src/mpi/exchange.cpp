// The messages between two ranks.
#include <algorithm>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {
namespace {

constexpr int rows_tag = 0;
constexpr int count_tag = 1;
constexpr int failure_tag = 2;
/// A seal takes two tags from here on, of which the odd one marks a last message. MPI has at least 32,768.
constexpr int first_sealed_tag = 4;
constexpr u64 seals = 16381;

/// The other ranks, with no gaps.
Peers without(const Peers& peers, int rank) {
  Peers others;
  for (const Peer& peer : peers.each()) {
    others.add(peer.rank, peer.rank == rank ? 0 : peer.count);
  }
  return others;
}

Peer part_of(const Peers& peers, int rank) {
  const auto found =
      std::find_if(peers.each().begin(), peers.each().end(), [rank](const Peer& peer) { return peer.rank == rank; });
  return found != peers.each().end() ? *found : Peer{rank, 0, 0};
}

/// Calls copy(place in `peers`, place without `rank`, rows) for each run of other ranks that lie together.
template <class Copy>
void for_each_run(const Peers& peers, int rank, const Copy& copy) {
  i64 packed = 0;
  for (auto next = peers.each().begin(); next != peers.each().end();) {
    const i64 begin = next->begin;
    i64 rows = 0;
    for (; next != peers.each().end() && next->rank != rank && next->begin == begin + rows; ++next) {
      rows += next->count;
    }
    rows > 0 ? copy(begin, packed, rows) : void(++next);
    packed += rows;
  }
}

/// Calls visit(peer) for each but `rank`, from the next higher on, so that the ranks do not all send to one first.
template <class Visit>
void for_each_other(const Peers& peers, int rank, const Visit& visit) {
  for (const bool higher : {true, false}) {
    for (const Peer& peer : peers.each()) {
      if (higher ? peer.rank > rank : peer.rank < rank) {
        visit(peer);
      }
    }
  }
}

void wait_for_all(std::vector<MPI_Request>& requests) {
  require_success(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

}  // namespace

// The nonblocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank enters a barrier once its own counts have
// been taken, and takes others' until all have entered.
Peers Network::announce(const Peers& sent) const {
  std::vector<MPI_Request> requests;
  for_each_other(sent, rank_, [&](const Peer& peer) {
    require_success(MPI_Issend(&peer.count, 1, MPI_INT64_T, peer.rank, count_tag, comm_, &requests.emplace_back()));
  });
  std::vector<Peer> heard{part_of(sent, rank_)};
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int done = 0, entered = 0; done == 0;) {
    int waiting = 0;
    MPI_Status status;
    require_success(MPI_Iprobe(MPI_ANY_SOURCE, count_tag, comm_, &waiting, &status));
    if (waiting != 0) {
      Peer& peer = heard.emplace_back(Peer{status.MPI_SOURCE, 0, 0});
      require_success(MPI_Recv(&peer.count, 1, MPI_INT64_T, peer.rank, count_tag, comm_, MPI_STATUS_IGNORE));
    } else if (entered != 0) {
      require_success(MPI_Test(&barrier, &done, MPI_STATUS_IGNORE));
    } else {
      require_success(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &entered, MPI_STATUSES_IGNORE));
      require_success(entered != 0 ? MPI_Ibarrier(comm_, &barrier) : MPI_SUCCESS);
    }
  }
  std::sort(heard.begin(), heard.end(), [](const Peer& a, const Peer& b) { return a.rank < b.rank; });
  Peers received;
  for (const Peer& peer : heard) {
    received.add(peer.rank, peer.count);
  }
  return received;
}

void Network::reserve_exchange(const Device& device, i64 bytes) {
  if (stages(device)) {
    staging_.reserve(bytes);
  }
}

template <class Send>
void Network::through_device(Device& device, const Transfer& transfer, const Send& send) {
  const auto& [row_bytes, from, sent, to, received] = transfer;
  const Peer own = part_of(sent, rank_);
  device.copy(to + part_of(received, rank_).begin * row_bytes, from + own.begin * row_bytes, own.count * row_bytes);
  if (sent.total() + received.total() == 2 * own.count) {
    return;
  }
  if (!stages(device)) {
    device.fence();  // MPI does not know the device's queue
    send(transfer);
    return;
  }
  const Peers outgoing = without(sent, rank_);
  const Peers incoming = without(received, rank_);
  char* const outbox = staging_.data();
  char* const inbox = outbox + outgoing.total() * row_bytes;
  for_each_run(sent, rank_, [&](i64 on_device, i64 on_host, i64 rows) {
    const i64 bytes = transfer.row_bytes;
    device.download(outbox + on_host * bytes, transfer.from + on_device * bytes, rows * bytes);
  });
  send({row_bytes, outbox, outgoing, inbox, incoming});
  for_each_run(received, rank_, [&](i64 on_device, i64 on_host, i64 rows) {
    const i64 bytes = transfer.row_bytes;
    device.upload(transfer.to + on_device * bytes, inbox + on_host * bytes, rows * bytes);
  });
}

// MPI counts in `int`, so a long part goes as several messages. Those between two ranks arrive in order.
void Network::exchange_with_others(const Transfer& transfer) const {
  std::vector<MPI_Request> requests;
  const auto publish = [&](auto start, auto* buffer, const Peers& peers) {
    for_each_other(peers, rank_, [&](const Peer& peer) {
      const i64 bytes = peer.count * transfer.row_bytes;
      for (i64 done = 0; done < bytes; done += options_.max_message_bytes) {
        require_success(start(buffer + peer.begin * transfer.row_bytes + done,
                              static_cast<int>(min(options_.max_message_bytes, bytes - done)), MPI_BYTE, peer.rank,
                              rows_tag, comm_, &requests.emplace_back()));
      }
    });
  };
  publish(MPI_Irecv, transfer.to, transfer.received);
  publish(MPI_Isend, transfer.from, transfer.sent);
  wait_for_all(requests);
}

void Network::exchange(Device& device, const Transfer& transfer) {
  through_device(device, transfer, [this](const Transfer& staged) { exchange_with_others(staged); });
}

void Network::exchange_on_host(const Transfer& transfer) const {
  const Peer own = part_of(transfer.sent, rank_);
  std::copy_n(transfer.from + own.begin * transfer.row_bytes, own.count * transfer.row_bytes,
              transfer.to + part_of(transfer.received, rank_).begin * transfer.row_bytes);
  exchange_with_others(transfer);
}

void Network::receive_sealed(int source, int tag, char* to, i64 bytes, std::vector<MPI_Request>& requests,
                             Delivery& delivery) const {
  for (bool is_last = false; !is_last;) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int length = 0;
    require_success(MPI_Mprobe(source, MPI_ANY_TAG, comm_, &message, &status));
    require_success(MPI_Get_count(&status, MPI_BYTE, &length));
    const bool has_failed = status.MPI_TAG == failure_tag;
    is_last = has_failed || status.MPI_TAG % 2 == 1;
    if (status.MPI_TAG / 2 == tag / 2 && !has_failed && (is_last ? length == bytes : length < bytes)) {
      require_success(MPI_Imrecv(to, length, MPI_BYTE, &message, &requests.emplace_back()));
      to += length;
      bytes -= length;
    } else {
      std::vector<char> unwanted(length);
      require_success(MPI_Mrecv(unwanted.data(), length, MPI_BYTE, &message, MPI_STATUS_IGNORE));
      delivery = {false, has_failed ? delivery.unlike_rank : source};
    }
  }
}

Delivery Network::exchange_sealed(Device& device, const Transfer& transfer, u64 seal) {
  const int tag = first_sealed_tag + 2 * static_cast<int>(seal % seals);
  Delivery delivery;
  through_device(device, transfer, [&](const Transfer& staged) {
    std::vector<MPI_Request> requests;
    for_each_other(staged.sent, rank_, [&](const Peer& peer) {
      const char* next = staged.from + peer.begin * staged.row_bytes;
      i64 left = peer.count * staged.row_bytes;
      do {
        const auto length = static_cast<int>(min(options_.max_message_bytes, left));
        left -= length;
        require_success(
            MPI_Isend(next, length, MPI_BYTE, peer.rank, tag + (left == 0 ? 1 : 0), comm_, &requests.emplace_back()));
        next += length;
      } while (left > 0);
    });
    for_each_other(staged.received, rank_, [&](const Peer& peer) {
      receive_sealed(peer.rank, tag, staged.to + peer.begin * staged.row_bytes, peer.count * staged.row_bytes, requests,
                     delivery);
    });
    wait_for_all(requests);
  });
  return delivery;
}

void Network::decline_sealed(const Peers& sent, const Peers& received) const {
  std::vector<MPI_Request> requests;
  for_each_other(sent, rank_, [&](const Peer& peer) {
    require_success(MPI_Isend(nullptr, 0, MPI_BYTE, peer.rank, failure_tag, comm_, &requests.emplace_back()));
  });
  Delivery ignored;
  for_each_other(received, rank_,
                 [&](const Peer& peer) { receive_sealed(peer.rank, failure_tag, nullptr, 0, requests, ignored); });
  wait_for_all(requests);
}

}  // namespace tessel::detail::mpi
