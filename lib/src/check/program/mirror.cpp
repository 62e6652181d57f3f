#include "check/program/mirror.hpp"

#include <cstring>

namespace tessel::detail::check {

Mirror::Mirror(Allocation& on_host, Allocation& on_device)
    : host(on_host), device(on_device), states_(host.lines()), lines_(states_.data()) {
  take_as_initial();
}

void Mirror::host_writes(std::size_t offset, std::size_t bytes) {
  may_be_ahead_ = true;
  for_each_line(offset, bytes, [this](std::size_t line, u64 mask) {
    __atomic_fetch_and(&lines_[line].device_later, ~mask, __ATOMIC_RELAXED);
    __atomic_fetch_or(&lines_[line].host_later, mask, __ATOMIC_RELAXED);
    lines_[line].digest = 0;
  });
}

void Mirror::device_wrote(std::size_t line, u64 mask) {
  lines_[line].host_later &= ~mask;
  lines_[line].device_later |= is_alias.value_or(true) ? mask : 0;
}

void Mirror::settle(std::size_t offset, std::size_t bytes) {
  for_each_line(offset, bytes, [this](std::size_t line, u64 mask) {
    lines_[line] = {lines_[line].host_later & ~mask, lines_[line].device_later & ~mask, digest_now(line)};
  });
  may_be_ahead_ = may_be_ahead_ && bytes + 8 <= host.size;  // Kokkos rounds an allocation up to 8 bytes
}

void Mirror::spend_host_writes(std::size_t offset, std::size_t bytes) {
  for_each_line(offset, bytes, [this](std::size_t line, u64 mask) {
    lines_[line].host_later &= ~mask;
    lines_[line].digest = digest_now(line);
  });
}

void Mirror::forget_device_writes() {
  for (State& state : states_) {
    state.device_later = 0;
  }
}

void Mirror::take_as_initial() {
  for (std::size_t line = 0; line < states_.size(); ++line) {
    lines_[line] = {0, ~u64{0}, digest_now(line)};
  }
  may_be_ahead_ = false;
}

bool Mirror::is_stale_on_host(std::size_t offset, std::size_t bytes) {
  if (!all_later(&State::device_later, offset, bytes) ||
      device.region->poison.fills(device.begin + offset, device.begin + offset + bytes)) {
    return false;
  }
  bool seen = true;
  for_each_line(offset, bytes, [&](std::size_t line, u64 /*mask*/) {
    if (lines_[line].digest != 0 && lines_[line].digest != digest_now(line)) {
      lines_[line] = {0, 0, 0};
      seen = false;
    }
  });
  return seen;
}

bool Mirror::is_stale_on_device(std::size_t offset, std::size_t bytes) const {
  return all_later(&State::host_later, offset, bytes);
}

u64 Mirror::digest_now(std::size_t line) const {
  u64 words[line_bytes / 8] = {};
  std::memcpy(words, bytes_at(host.begin + line * line_bytes), min(line_bytes, host.size - line * line_bytes));
  return digest_of_words(words) | 1;
}

bool Mirror::all_later(u64 State::*side, std::size_t offset, std::size_t bytes) const {
  bool later = true;
  for_each_line(offset, bytes,
                [&](std::size_t line, u64 mask) { later = later && (lines_[line].*side & mask) == mask; });
  return later && std::memcmp(bytes_at(host.begin + offset), bytes_at(device.begin + offset), bytes) != 0;
}

}  // namespace tessel::detail::check
