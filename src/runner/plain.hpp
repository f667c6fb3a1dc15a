// Plain BENCHMARK()s in the same binary. They run as Google Benchmark runs them, but in a child:
// they may use the GPU, and Google Benchmark aborts on some mixes of errors and repetitions.
#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"
#include "runner/channel.hpp"
#include "runner/options.hpp"

namespace warpgauge::detail {

/// Appends Google Benchmark's rows as they come, and a failed one for each name that a crash cost.
void run_plain(const std::vector<std::string>& names, const Options& options,
               std::vector<Json>& rows);

/// The child's side.
void serve_plain(Channel& channel, const Json& request);

}  // namespace warpgauge::detail
