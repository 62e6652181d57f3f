#include "cli/check/sarif.hpp"

#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "build_info.hpp"
#include "check/groups.hpp"

namespace tessel::cli {
namespace {

using nlohmann::json;

std::string uri_of(const std::string& file) {
  const std::string relative = std::filesystem::path(file).lexically_relative(std::filesystem::current_path());
  const bool is_below = !relative.empty() && relative.rfind("..", 0) != 0;
  std::string uri = is_below || file[0] != '/' ? "" : "file://";
  for (const unsigned char byte : is_below ? relative : file) {
    constexpr const char* digits = "0123456789ABCDEF";
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/.-_~").find(static_cast<char>(byte)) != std::string::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return uri;
}

json location_of(const std::string& file, int line) {
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", {{"startLine", line}}}}}};
}

json stack_of(const std::string& what, const std::vector<CallSite>& calls) {
  json frames = json::array();
  for (const CallSite& call : calls) {
    frames.push_back({{"location", location_of(call.file, call.line)}});
  }
  return {{"message", {{"text", what}}}, {"frames", frames}};
}

json result_of(const detail::check::Group& group, const char* level) {
  const Finding& first = group.front();
  std::ostringstream text;
  detail::check::print_groups(text, group, "");
  json result{{"ruleId", to_string(first.fault)}, {"level", level}, {"message", {{"text", text.str()}}}};

  // The first line is the result's own, and the others are related to it.
  std::set<std::pair<std::string, int>> listed;
  const auto list = [&](const std::string& file, int line) {
    if (line != 0 && listed.emplace(file, line).second) {
      result[listed.size() == 1 ? "locations" : "relatedLocations"].push_back(location_of(file, line));
    }
  };
  for (const Finding& finding : group) {
    for (const Witness& witness : finding.witnesses) {
      list(witness.file, witness.line);
    }
  }
  for (const Witness& witness : first.witnesses) {
    if (witness.line != 0) {
      std::vector<CallSite> calls = witness.callers;
      calls.insert(calls.begin(), {witness.file, witness.line});
      result["stacks"].push_back(stack_of(witness.thread + ' ' + witness.action, calls));
    }
  }
  if (!first.launch.empty()) {
    list(first.launch[0].file, first.launch[0].line);
    result["stacks"].push_back(stack_of("the launch", first.launch));
  }
  return result;
}

}  // namespace

std::string sarif_of(const Report& report) {
  json results = json::array();
  for (const auto& [findings, level] : {std::pair{&report.findings, "error"}, std::pair{&report.notes, "note"}}) {
    for (const detail::check::Group& group : detail::check::groups_of(*findings)) {
      results.push_back(result_of(group, level));
    }
  }
  const json run{{"tool", {{"driver", {{"name", "tessel check"}, {"version", tessel_version}}}}}, {"results", results}};
  const json log{{"version", "2.1.0"}, {"runs", json::array({run})}};
  return log.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace tessel::cli
