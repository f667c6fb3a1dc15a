// What this invocation is to run.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "runner/options.hpp"

namespace warpgauge::detail {

struct Plan {
  /// After the filter and the shard.
  std::vector<Configuration> configurations;
  std::vector<std::string> plain;
  /// Also in an empty shard, whose file must name the same GPU as the others.
  bool needs_gpu = false;
  /// Curves of which the filter dropped a point. The heuristic adds nothing to them.
  std::set<std::string> partial_curves;
  /// Of the selection before sharding, and of what balances the shards.
  std::string hash;
};

/// Throws UsageError, and std::runtime_error when nothing matches.
Plan make_plan(const Options& options);

}  // namespace warpgauge::detail
