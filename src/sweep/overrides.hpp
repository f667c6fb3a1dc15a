// --axis NAME=V1,V2
#pragma once

#include <string>
#include <vector>

#include <warpgauge/detail/definition.hpp>

namespace warpgauge::detail {

struct AxisOverride {
  std::string axis;
  std::vector<std::string> values;
};

/// Throws UsageError unless `text` is NAME=V1,V2,...
AxisOverride parse_override(const std::string& text);

/// Open axes take the given values; listed and compile-time axes keep the rows that have them.
/// Throws UsageError for a value of the wrong kind.
std::vector<AxisTable> overridden(std::vector<AxisTable> tables,
                                  const std::vector<AxisOverride>& overrides);

}  // namespace warpgauge::detail
