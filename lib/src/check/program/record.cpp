#include "check/program/record.hpp"

#include <iomanip>
#include <istream>
#include <ostream>
#include <type_traits>

namespace tessel::detail::check {
namespace {

/// Calls visit with the fields of a struct, which may be const.
template <class Struct, class Visit>
void with_fields(Struct& value, const Visit& visit) {
  using Plain = std::remove_const_t<Struct>;
  if constexpr (std::is_same_v<Plain, CallSite>) {
    visit(value.file, value.line);
  } else if constexpr (std::is_same_v<Plain, Witness>) {
    visit(value.thread, value.action, value.file, value.line, value.callers);
  } else if constexpr (std::is_same_v<Plain, LaunchOutput>) {
    visit(value.kernel, value.view, value.digest);
  } else {
    auto& finding = value.finding;
    visit(value.weight, finding.fault, finding.kernel, finding.space, finding.view, finding.index, finding.witnesses,
          finding.explanation, finding.seed, finding.launch);
  }
}

template <class T>
constexpr bool is_list = std::is_same_v<T, std::vector<CallSite>> || std::is_same_v<T, std::vector<Witness>>;

template <class T>
void write_value(std::ostream& out, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    out << ' ' << std::quoted(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    out << ' ' << static_cast<u64>(value);
  } else if constexpr (is_list<T>) {
    write_value(out, value.size());
    for (const auto& item : value) {
      write_value(out, item);
    }
  } else {
    with_fields(value, [&](const auto&... fields) { (write_value(out, fields), ...); });
  }
}

template <class T>
void read_value(std::istream& in, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    in >> std::quoted(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    u64 number = 0;
    in >> number;
    value = static_cast<T>(number);
  } else if constexpr (is_list<T>) {
    std::size_t count = 0;
    for (read_value(in, count); in && value.size() < count;) {
      read_value(in, value.emplace_back());
    }
  } else {
    with_fields(value, [&](auto&... fields) { (read_value(in, fields), ...); });
  }
}

template <class... Fields>
void write_entry(std::ostream& out, char kind, const Fields&... fields) {
  out << kind;
  (write_value(out, fields), ...);
  out << '\n';
}

/// Returns whether the entry is whole.
template <class... Fields>
bool read_entry(std::istream& in, Fields&... fields) {
  (read_value(in, fields), ...);
  return in.get() == '\n';
}

}  // namespace

void write_process(std::ostream& out, const std::string& process) { write_entry(out, 'p', process); }
void write_finding(std::ostream& out, const Weighed& finding) { write_entry(out, 'f', finding); }
void write_output(std::ostream& out, const LaunchOutput& output) { write_entry(out, 'o', output); }
void write_kernel(std::ostream& out, const std::string& label, const std::vector<CallSite>& launch) {
  write_entry(out, 'k', label, launch);
}

Record read_record(std::istream& in) {
  Record record;
  for (char kind = 0; in >> kind;) {
    Weighed finding;
    LaunchOutput output;
    std::string label;
    std::vector<CallSite> launch;
    if (kind == 'p') {
      read_entry(in, record.process);
    } else if (kind == 'f' && read_entry(in, finding)) {
      record.findings.push_back(finding);
    } else if (kind == 'o' && read_entry(in, output)) {
      record.outputs.push_back(output);
    } else if (kind == 'k' && read_entry(in, label, launch)) {
      record.kernels[label] = launch;
    }
  }
  return record;
}

}  // namespace tessel::detail::check
