#pragma once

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

/// The shard's part. A workload stays whole and with its reference lines, so that a curve comes
/// from one card.
std::vector<Configuration> take_shard(const std::vector<Configuration>& all, Shard shard);

}  // namespace warpgauge::detail
