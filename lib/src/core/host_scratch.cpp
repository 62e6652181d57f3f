#include <tessel/detail/core/host_scratch.hpp>
#include <utility>

namespace tessel::detail {

std::vector<HostScratch::Block>& HostScratch::kept() {
  static thread_local std::vector<Block> blocks;
  return blocks;
}

// The blocks are taken out, so that a call from within a user's comparator gets others.
HostScratch::HostScratch(int workers, std::size_t bytes) : blocks_(std::exchange(kept(), {})) {
  if (blocks_.size() < static_cast<std::size_t>(workers)) {
    blocks_.resize(workers);
  }
  for (int worker = 0; worker < workers; ++worker) {
    if (Block& block = blocks_[worker]; block.bytes < bytes) {
      block = {};  // first, so that the old and the new need not fit together
      // Not zeroed: a page should be touched first by the thread that uses it.
      block = {std::unique_ptr<Line[]>(new Line[bytes / sizeof(Line) + 1]), bytes};
    }
  }
}

HostScratch::~HostScratch() { kept() = std::move(blocks_); }

void HostScratch::release() { kept().clear(); }

}  // namespace tessel::detail
