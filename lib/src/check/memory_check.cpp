#include "check/memory_check.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tessel::detail::check {
namespace {

/// What seems to be a View's rounding may be the padding of its last element.
bool is_padding(const Line& line, const Touch& touch) {
  const Region* const own = line.region;
  return own != nullptr && touch.address >= own->begin && touch.address < own->end &&
         touch.address + touch.bytes <= own->rounded_end;
}

}  // namespace

const char* verb(Access access) {
  constexpr const char* verbs[] = {"writes", "reads", "writes atomically", "reads atomically"};
  return verbs[static_cast<int>(access)];
}

std::string thread_name(const reference::fibers::Work& work, u32 agent) {
  if (work.box != nullptr) {
    std::string indices;
    for (int dimension = 0; dimension < work.box->rank; ++dimension) {
      indices += (dimension > 0 ? ", " : "") + std::to_string(work.box->index(agent, dimension));
    }
    return "iteration " + (work.box->rank > 1 ? "(" + indices + ")" : indices);
  }
  const u32 rank = agent % work.team_size();
  return "team " + std::to_string(agent / work.team_size()) + ", thread " + std::to_string(rank / work.shape.lanes) +
         (work.shape.lanes > 1 ? ", lane " + std::to_string(rank % work.shape.lanes) : "");
}

MemoryCheck::MemoryCheck(Notebook& notebook, const reference::fibers::Launch& launch, const Ordering& ordering,
                         QuietReads& quiet, bool in_margins)
    : notebook_(notebook),
      work_(launch.work()),
      ordering_(ordering),
      quiet_(quiet),
      shadow_(ordering),
      scratch_(work_.rooms()),
      in_margins_(in_margins) {
  for (int room = 0; room < work_.rooms() && work_.box == nullptr; ++room) {
    for (const int level : {0, 1}) {
      const auto region = std::make_shared<Region>();
      region->label = "level-" + std::to_string(level) + " scratch";
      region->begin = address_of(launch.scratch(room, level));
      region->end = region->rounded_end = region->begin + work_.shape.scratch_bytes[level];
      region->low = region->begin - reference::fibers::Launch::scratch_margin;
      region->high = region->end + reference::fibers::Launch::scratch_margin;
      region->room = room;
      scratch_[room].levels.push_back(region);
      notebook.regions.add(region);
    }
  }
}

MemoryCheck::~MemoryCheck() {
  for (const Scratch& scratch : scratch_) {
    for (const auto& region : scratch.levels) {
      notebook_.regions.remove(region->low);
    }
  }
}

void MemoryCheck::reset_scratch(int room) {
  for (const auto& region : scratch_[room].levels) {
    region->spoil(notebook_.poison);
  }
  for (Line* const line : scratch_[room].lines) {
    Shadow::forget_accesses(*line);
  }
}

MemoryCheck::Verdict MemoryCheck::check(const Ordering::Thread& thread, const Touch& touch) {
  Verdict verdict = Verdict::known_line;
  const Stamp stamp = ordering_.stamp(thread, touch.site);
  const Address end = touch.address + touch.bytes;
  bool unwritten = touch.uses_value;  // a struct's padding is never written, so one written byte excuses the rest
  const bool is_plain_load = touch.access == Access::read && !ordering_.has_published();
  const Region* region = nullptr;
  for (Address at = touch.address; at < end;) {
    const Address line_address = at / line_bytes * line_bytes;
    Line* line = shadow_.find(line_address);
    if (line == nullptr) {
      line = &add_line(line_address);
      verdict = Verdict::new_line;
    }
    const auto offset = static_cast<u32>(at - line_address);
    const auto bytes = static_cast<u32>(min(end - at, line_bytes - offset));
    const u64 mask = ~u64{0} >> (line_bytes - bytes) << offset;
    if (is_plain_load && bytes == touch.bytes && (line->quiet & mask) == mask) {
      quiet_.add(at, bytes);
      return verdict;
    }
    if ((line->forbidden & mask) != 0 && !is_padding(*line, touch)) {
      return judge_overrun(line_address + __builtin_ctzll(line->forbidden & mask), thread.agent, touch);
    }
    region = line->region;
    unwritten = unwritten && line->written != nullptr && (*line->written & mask) == 0;
    if (is_write(touch.access)) {
      note_write(*line, line_address, mask);
    }
    shadow_.record(*line, offset, bytes, touch.access, thread, stamp,
                   [&](const Stamp& earlier, Access its_access, u32 cell_offset) {
                     meet_rival(thread, touch, {earlier, its_access, line_address + cell_offset});
                   });
    if (is_plain_load && shadow_.has_far_readers(*line, offset, bytes)) {
      line->quiet |= line->written != nullptr ? mask & *line->written : mask;
    }
    at += bytes;
  }
  if (unwritten && region != nullptr && region->poison.fills(touch.address, end) &&
      notebook_.is_new(Fault::uninitialised, touch.site)) {
    notebook_.add(evidence_of(Fault::uninitialised, thread.agent, touch,
                              region->room >= 0 ? "Nothing has written it since the team started."
                                                : "Nothing has written it since it was allocated."));
  }
  return verdict;
}

bool MemoryCheck::saw_write_to(Address line) {
  const Line* const found = shadow_.find(line);
  return found != nullptr && found->was_written();
}

std::vector<LaunchOutput> MemoryCheck::outputs() const {
  std::map<std::string, u64> digests;
  shadow_.for_each_line([&](Address address, const Line& line) {
    if (line.region != nullptr && line.region->room < 0 && line.was_written() && address >= line.region->begin) {
      digests[line.region->label] +=
          digest_of_line(line.region->begin, (address - line.region->begin) / line_bytes, Shadow::stored_bytes(line));
    }
  });
  std::vector<LaunchOutput> outputs;
  for (const auto& [view, digest] : digests) {
    if (is_compared(notebook_.kernel, view)) {
      outputs.push_back({notebook_.kernel, view, digest});
    }
  }
  return outputs;
}

Evidence MemoryCheck::evidence_of(Fault fault, u32 agent, const Touch& touch, std::string explanation) const {
  const bool updates = touch.access == Access::atomic_write && touch.uses_value;
  return {fault,
          {{thread_name(work_, agent), updates ? "updates atomically" : verb(touch.access), touch.site, touch.access}},
          std::move(explanation),
          touch.address,
          touch.bytes,
          notebook_.regions.holding(touch.address)};
}

void MemoryCheck::note_write(Line& line, Address address, u64 mask) {
  if (line.written != nullptr) {
    *line.written |= mask;
  }
  if (line.was_written()) {
    return;
  }
  if (std::exchange(line.quiet, 0) != 0) {
    quiet_.remove_line(address);
  }
  if (line.region != nullptr && line.region->last_writer != notebook_.kernel) {
    line.region->last_writer = notebook_.kernel;
  }
}

Line& MemoryCheck::add_line(Address address) {
  Line& line = shadow_.add(address);
  line.forbidden = notebook_.regions.forbidden_bytes(address);
  Region* const region = line.region = notebook_.regions.holding(address, line_bytes).get();
  if (region == nullptr) {
    return line;
  }
  if (!region->written.empty()) {
    line.written = &region->written[(address - region->begin) / line_bytes];
  }
  if (region->room >= 0) {
    scratch_[region->room].lines.push_back(&line);
  } else if (line.written != nullptr) {
    region->notice_host_writes(address);
  }
  return line;
}

MemoryCheck::Verdict MemoryCheck::judge_overrun(Address first_forbidden, u32 agent, const Touch& touch) {
  const auto region = notebook_.regions.last_from(first_forbidden);
  // Before a View lies Kokkos's header.
  const bool is_harmless = in_margins_ && touch.address + touch.bytes <= region->high &&
                           (!is_write(touch.access) || touch.address >= region->begin || region->room >= 0);
  if (is_harmless && !notebook_.is_new(Fault::out_of_bounds, touch.site)) {
    return Verdict::known_line;
  }
  Evidence evidence =
      evidence_of(Fault::out_of_bounds, agent, touch,
                  "It has " + std::to_string(region->end - region->begin) + " bytes, and the access is to bytes " +
                      std::to_string(static_cast<i64>(touch.address - region->begin)) + " to " +
                      std::to_string(static_cast<i64>(touch.address + touch.bytes - 1 - region->begin)) + ".");
  evidence.region = region;
  evidence.weight = is_harmless ? Weight::fault : Weight::fatal;
  notebook_.add(std::move(evidence));
  return is_harmless ? Verdict::known_line : Verdict::out_of_bounds;
}

/// Two stores may prove to be of one value. A thread that has loaded its own such store does no more harm.
void MemoryCheck::meet_rival(const Ordering::Thread& thread, const Touch& touch, const Rival& rival) {
  const bool loaded_own_store = rival.access == Access::read && !rivals_.empty() &&
                                rivals_.back().stamp.agent == rival.stamp.agent &&
                                rivals_.back().address == rival.address;
  if (touch.access != Access::write || (rival.access != Access::write && !loaded_own_store)) {
    note_race(thread, touch, rival, Weight::fault);
    return;
  }
  if (rivals_.empty()) {
    storing_thread_ = &thread;
    store_ = touch;
    replaced_.assign(bytes_at(touch.address), bytes_at(touch.address + touch.bytes));
  }
  rivals_.push_back(rival);
}

void MemoryCheck::judge_store() {
  const bool is_same = std::equal(replaced_.begin(), replaced_.end(), bytes_at(store_.address));
  for (const Rival& rival : rivals_) {
    if (!is_same || rival.access == Access::write) {
      note_race(*storing_thread_, store_, rival, is_same ? Weight::note : Weight::fault);
    }
  }
  rivals_.clear();
}

void MemoryCheck::note_race(const Ordering::Thread& thread, const Touch& touch, const Rival& rival, Weight weight) {
  const Stamp& earlier = rival.stamp;
  if (!notebook_.is_new(Fault::race, touch.site, earlier.site, weight)) {
    return;
  }
  const char* explanation = "No barrier orders the two, and no fence and flag.";
  if (weight == Weight::note) {
    explanation = "Nothing orders the two, but they store the same value.";
  } else if (ordering_.comes_before(earlier, thread, true)) {
    explanation = "The second thread saw the first one's flag, but needs a Kokkos::memory_fence() after that.";
  } else if (work_.box != nullptr) {
    explanation = "The iterations of a loop run in any order, and at once.";
  } else if (ordering_.distance(earlier, ordering_.stamp(thread, 0)) == 2) {
    explanation = "No barrier orders two teams. That takes a fence, an atomic flag, and a fence.";
  }
  Evidence evidence = evidence_of(Fault::race, thread.agent, touch, explanation);
  evidence.suspects.insert(evidence.suspects.begin(),
                           {thread_name(work_, earlier.agent), verb(rival.access), earlier.site, rival.access});
  evidence.weight = weight;
  if (touch.bytes > 16) {  // of a long copy, name the byte
    evidence.address = rival.address;
    evidence.bytes = 1;
  }
  notebook_.add(std::move(evidence));
}

}  // namespace tessel::detail::check
