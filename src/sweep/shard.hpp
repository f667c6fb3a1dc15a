#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sweep/configuration.hpp"

namespace warpgauge::detail {

struct Shard {
  int index = 1;  ///< from 1
  int count = 1;
};

/// Throws UsageError unless `text` is I/N with 1 <= I <= N.
Shard parse_shard(const std::string& text);

/// What a process spent on each run name, in whole milliseconds so that all machines add alike.
using Durations = std::map<std::string, std::int64_t>;

/// The shard's part. A workload stays whole and with its reference lines, so that a curve comes
/// from one card. A configuration that `earlier` lacks counts as its median one.
std::vector<Configuration> take_shard(const std::vector<Configuration>& all, Shard shard,
                                      const Durations& earlier = {});

}  // namespace warpgauge::detail
