#include "check/findings.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <sstream>
#include <string>

#include "check/symbols.hpp"

namespace tessel::detail::check {
namespace {

using Stack = std::vector<SourceLine>;  // innermost first

void add_codes(const Sites& sites, u32 site, std::vector<const void*>& codes) {
  for (; site != 0; site = sites.caller(site)) {
    codes.push_back(sites.code(site));
  }
}

Stack stack_of(const Sites& sites, u32 site) {
  std::vector<const void*> codes;
  add_codes(sites, site, codes);
  prepare_source_lines(codes);
  Stack stack;
  for (; site != 0; site = sites.caller(site)) {
    const Stack& frames = source_lines(sites.code(site));
    stack.insert(stack.end(), frames.begin(), frames.end());
  }
  return stack;
}

bool is_in(const SourceLine& frame, std::initializer_list<const char*> path_parts) {
  return std::any_of(path_parts.begin(), path_parts.end(),
                     [&](const char* part) { return frame.file.find(part) != std::string::npos; });
}

bool is_in_atomic(const SourceLine& frame) { return is_in(frame, {"/Kokkos_Atomic", "/desul/atomics/"}); }

bool is_named(const SourceLine& frame, const char* name) { return frame.function.find(name) != std::string::npos; }

/// Kokkos 3 and 4 store by compare-and-swap, which reads the word first.
bool is_atomic_store(const SourceLine& frame) {
  return is_in_atomic(frame) &&
         (is_named(frame, "atomic_exchange") || is_named(frame, "atomic_assign") || is_named(frame, "atomic_store"));
}

/// Whether the load at this site is repeated by a compare-and-swap that Kokkos makes of a lock and plain accesses.
/// Kokkos 3 builds other atomics on that one, so only the outermost counts.
bool opens_a_locked_swap(const Notebook& notebook, u32 site) {
  const auto is_in_swap = [&](const auto& reload) {
    const Stack stack = stack_of(notebook.sites, reload.second);
    const auto called = std::find_if(stack.rbegin(), stack.rend(), is_in_atomic);
    return called != stack.rend() && is_named(*called, "atomic_compare_exchange");
  };
  return std::any_of(notebook.reloads.lower_bound({site, 0}), notebook.reloads.lower_bound({site + 1, 0}), is_in_swap);
}

/// A generator of the random pool belongs to one slot, which threads have in turn.
bool lends_generator(const SourceLine& frame) {
  return is_in(frame, {"/Kokkos_Random.hpp"}) && (is_named(frame, "get_state") || is_named(frame, "free_state"));
}

/// The first few frames that are not in Kokkos, the standard library or the plumbing of Reference.
std::vector<CallSite> users_frames(const Stack& stack) {
  constexpr std::size_t most = 6;
  std::vector<CallSite> calls;
  for (const SourceLine& frame : stack) {
    const bool repeats = !calls.empty() && calls.back().line == frame.line && calls.back().file == frame.file;
    if (frame.line != 0 && !repeats &&
        !is_in(frame,
               {"/Kokkos_", "/KokkosExp_", "/desul/", "/experimental/__p", "/include/c++/", "/usr/include/",
                "/usr/lib/", "/nvcc_internal", "include/tessel/check", "tessel/detail/check/",
                "tessel/detail/reference/", "tessel/detail/core/", "tessel/detail/backend/", "tessel/detail/math/",
                "lib/src/check/", "lib/src/reference/", "sysdeps/", "csu/libc", "nptl/"})) {
      calls.push_back({frame.file, frame.line});
    }
    if (calls.size() == most) {
      break;
    }
  }
  return calls;
}

Witness witness_of(const Suspect& suspect, const Stack& stack) {
  std::vector<CallSite> calls = users_frames(stack);
  if (calls.empty()) {
    calls.push_back(stack.empty() ? CallSite{} : CallSite{stack.front().file, stack.front().line});
  }
  return {suspect.thread,
          suspect.action,
          calls[0].file,
          suspect.line != 0 ? suspect.line : calls[0].line,
          {calls.begin() + 1, calls.end()}};
}

bool is_surely_atomic(const Notebook& notebook, const Suspect& suspect) {
  return is_atomic(suspect.access) || notebook.swap_openers.count(suspect.site) != 0;
}

bool opens_a_swap(const Notebook& notebook, const Evidence& evidence) {
  return evidence.fault == Fault::race && is_surely_atomic(notebook, evidence.suspects[0]) &&
         is_surely_atomic(notebook, evidence.suspects[1]);
}

/// Whether the evidence comes only from how Kokkos or the compiler does something that is right.
bool is_excused(const Notebook& notebook, const Evidence& evidence, const std::vector<Stack>& stacks) {
  if (evidence.fault == Fault::race) {
    const auto both = [](const auto& holds) { return holds(0) && holds(1); };
    const auto starts_in = [&](int i, std::initializer_list<const char*> parts) {
      return !stacks[i].empty() && is_in(stacks[i].front(), parts);
    };
    // An atomic maximum is a plain load alone if it would change nothing, an atomic View assigns by a plain store, and
    // for some sizes every atomic is plain accesses under a lock.
    const auto in_atomic = [&](int i) {
      return is_surely_atomic(notebook, evidence.suspects[i]) ||
             std::any_of(stacks[i].begin(), stacks[i].end(), is_in_atomic) ||
             opens_a_locked_swap(notebook, evidence.suspects[i].site);
    };
    const auto in_pool = [&](int i) { return std::any_of(stacks[i].begin(), stacks[i].end(), lends_generator); };
    // UnorderedMap sets its flags by plain stores of one value.
    const auto in_map = [&](int i) { return starts_in(i, {"/Kokkos_UnorderedMap.hpp"}); };
    return both(in_atomic) || both(in_pool) || both(in_map);
  }
  if (evidence.fault == Fault::missing_fence && !evidence.kernel.empty()) {
    // Instances may share atomics and a random pool. An atomic that does clash is seen by its swap.
    return (!is_atomic(evidence.suspects[0].access) && std::any_of(stacks[0].begin(), stacks[0].end(), is_in_atomic)) ||
           std::any_of(stacks[0].begin(), stacks[0].end(), lends_generator);
  }
  if (evidence.fault == Fault::uninitialised) {
    return std::any_of(stacks[0].begin(), stacks[0].end(), is_atomic_store);
  }
  if (!evidence.only_if_lines_differ) {
    return false;
  }
  const auto [a, b] = std::mismatch(stacks[0].begin(), stacks[0].end(), stacks[1].begin(), stacks[1].end());
  return a == stacks[0].end() || b == stacks[1].end() || a->line == 0 || b->line == 0;
}

/// The indices of the element that holds a byte, or "" if it has none.
std::string indices_in(const ArrayShape& shape, std::size_t offset) {
  std::vector<std::size_t> order(shape.extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return shape.strides[a] > shape.strides[b]; });
  std::vector<std::size_t> indices(order.size());
  std::size_t left = offset / shape.element_bytes;
  for (const std::size_t dimension : order) {
    indices[dimension] = std::min(left / max<std::size_t>(shape.strides[dimension], 1), shape.extents[dimension] - 1);
    left -= indices[dimension] * shape.strides[dimension];
  }
  std::string text;
  for (const std::size_t index : indices) {
    text += (text.empty() ? "" : ", ") + std::to_string(index);
  }
  return left == 0 ? "(" + text + ")" : "";
}

void name_memory(const Evidence& evidence, Finding& finding) {
  if (evidence.region == nullptr) {
    std::ostringstream address;
    address << "address 0x" << std::hex << evidence.address;
    finding.view = evidence.bytes > 0 ? address.str() : "";
    return;
  }
  const Region& region = *evidence.region;
  const auto offset = static_cast<i64>(evidence.address - region.begin);
  finding.view = region.label;
  if (region.shape && offset >= 0 && evidence.address < region.end) {
    finding.index = indices_in(*region.shape, offset);
  }
  if (finding.index.empty()) {  // the size of the access is then the best guess at that of an element
    const auto element = static_cast<i64>(region.shape ? region.shape->element_bytes : evidence.bytes);
    finding.index = element > 0 && offset % element == 0 && (region.shape || element <= 16)
                        ? "(" + std::to_string(offset / element) + ")"
                        : "(byte " + std::to_string(offset) + ")";
  }
}

/// Of two stacks that wait in one helper, keeps the parts from where they differ.
void drop_common_frames(std::vector<Stack>& stacks) {
  const auto [a, b] = std::mismatch(stacks[0].begin(), stacks[0].end(), stacks[1].begin(), stacks[1].end());
  if (a != stacks[0].end() && b != stacks[1].end()) {
    stacks[0].erase(stacks[0].begin(), a);
    stacks[1].erase(stacks[1].begin(), b);
  }
}

void prepare_lines(const Notebook& notebook) {
  std::vector<const void*> codes;
  for (const Evidence& evidence : notebook.evidence) {
    if (!opens_a_swap(notebook, evidence)) {
      for (const Suspect& suspect : evidence.suspects) {
        add_codes(notebook.sites, suspect.site, codes);
      }
      add_codes(notebook.sites, evidence.launch, codes);
    }
  }
  prepare_source_lines(codes);
}

}  // namespace

std::vector<Weighed> findings_in(const Notebook& notebook, u64 seed) {
  prepare_lines(notebook);
  std::vector<Weighed> findings;
  for (const Evidence& evidence : notebook.evidence) {
    if (opens_a_swap(notebook, evidence)) {
      continue;
    }
    std::vector<Stack> stacks;
    for (const Suspect& suspect : evidence.suspects) {
      stacks.push_back(stack_of(notebook.sites, suspect.site));
    }
    if (is_excused(notebook, evidence, stacks)) {
      continue;
    }
    if (evidence.fault == Fault::divergent_barrier) {
      drop_common_frames(stacks);
    }
    Finding finding{evidence.fault, evidence.kernel, "Reference", {}, {}, {}, evidence.explanation, seed};
    name_memory(evidence, finding);
    finding.launch = users_calls(notebook.sites, evidence.launch);
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      finding.witnesses.push_back(witness_of(evidence.suspects[i], stacks[i]));
    }
    findings.push_back({std::move(finding), evidence.weight});
  }
  std::stable_sort(findings.begin(), findings.end(), [](const auto& a, const auto& b) { return a.weight > b.weight; });
  return findings;
}

std::vector<CallSite> users_calls(const Sites& sites, u32 site) { return users_frames(stack_of(sites, site)); }

void prepare_calls(const Sites& sites, const std::vector<u32>& wanted) {
  std::vector<const void*> codes;
  for (const u32 site : wanted) {
    add_codes(sites, site, codes);
  }
  prepare_source_lines(codes);
}

bool is_within(const Sites& sites, u32 site, const char* function) {
  const Stack stack = stack_of(sites, site);
  return std::any_of(stack.begin(), stack.end(), [&](const SourceLine& frame) { return is_named(frame, function); });
}

std::string readable(const char* label) {
  const bool mangled = label[0] == 'Z' || label[0] == 'N' || label[0] == '*' || (label[0] >= '1' && label[0] <= '9');
  const std::unique_ptr<char, void (*)(void*)> name(
      mangled ? abi::__cxa_demangle(label + (label[0] == '*' ? 1 : 0), nullptr, nullptr, nullptr) : nullptr, std::free);
  return name != nullptr ? name.get() : label;
}

}  // namespace tessel::detail::check
