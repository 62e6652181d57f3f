#include "check/program/allocations.hpp"

#include "reference/mapping.hpp"

namespace tessel::detail::check {

template <class Visit>
void Allocations::for_each_entry(const Allocation& allocation, const Visit& visit) {
  const Address end = allocation.begin + allocation.size;
  for (Address at = allocation.begin >> granule_shift << granule_shift; at < end; at += Address{1} << granule_shift) {
    Allocation**& leaf = leaves_[at >> leaf_shift & (leaf_count - 1)];
    if (leaf == nullptr) {
      leaf = static_cast<Allocation**>(reference::fibers::map_pages(leaf_granules * sizeof(void*)).release());
    }
    visit(leaf[at >> granule_shift & (leaf_granules - 1)]);
  }
}

Allocation& Allocations::add(Address block, Address begin, std::size_t size) {
  if (spare_.empty()) {
    spare_.push_back(&records_.emplace_back());
  }
  Allocation& allocation = *spare_.back();
  spare_.pop_back();
  allocation.begin = begin;
  allocation.size = size;
  allocation.serial = made_++;
  by_block_[block] = &allocation;
  for_each_entry(allocation, [&](Allocation*& entry) { entry = &allocation; });
  return allocation;
}

Allocation* Allocations::of_block(Address block) const {
  const auto found = by_block_.find(block);
  return found != by_block_.end() ? found->second : nullptr;
}

void Allocations::remove(Address block) {
  Allocation* const allocation = of_block(block);
  for_each_entry(*allocation, [&](Allocation*& entry) { entry = entry == allocation ? nullptr : entry; });
  by_block_.erase(block);
  *allocation = {};
  spare_.push_back(allocation);
}

}  // namespace tessel::detail::check
