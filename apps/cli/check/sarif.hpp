// A report as SARIF 2.1.0, which code hosts and editors show beside the source.
#pragma once

#include <string>
#include <tessel/check/report.hpp>

namespace tessel::cli {

/// A result for each group of findings. A file below the working folder has a path relative to that.
std::string sarif_of(const Report& report);

}  // namespace tessel::cli
