#pragma once

#include <string>

#include "results/results.hpp"

namespace warpgauge::detail {

/// The card, then a table and its conclusions for each workload.
std::string console_report(const Results& results, const std::string& time_unit);

/// A line for each plain row, for when Google Benchmark's own table went elsewhere.
std::string plain_report(const Results& results);

}  // namespace warpgauge::detail
