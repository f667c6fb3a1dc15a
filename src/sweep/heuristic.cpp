#include "sweep/heuristic.hpp"

#include <algorithm>

#include "common/block_axes.hpp"

namespace warpgauge::detail {
namespace {

// The heuristic picks a thread count, not a shape: the outermost axis absorbs it.
std::string varied_axis(const Configuration& configuration) {
  const auto [x, y, z] = launch_block_axes(configuration.tuning);
  if (!z.empty()) return z;
  return y.empty() ? x : y;
}

}  // namespace

std::string curve_of(const Configuration& configuration) {
  const std::string axis = varied_axis(configuration);
  if (axis.empty()) return {};
  Configuration curve = configuration;
  curve.tuning.set(axis, "*");
  return curve.base_name();
}

std::optional<Configuration> with_threads(const Configuration& configuration, std::size_t threads) {
  const std::string varied = varied_axis(configuration);
  if (varied.empty() || threads == 0 || !configuration.definition->heuristic) return std::nullopt;
  const Parameters all = configuration.parameters();
  std::size_t others = 1;
  for (const std::string& axis : launch_block_axes(all)) {
    const Value* value = all.find(axis);
    if (value == nullptr) continue;
    const auto* extent = std::get_if<std::int64_t>(&value->variant());
    if (extent == nullptr || *extent <= 0) return std::nullopt;
    if (axis != varied) others *= *extent;
  }
  if (threads % others != 0) return std::nullopt;
  Configuration picked = configuration;
  picked.tuning.set(varied, threads / others);
  return picked;
}

bool can_add(const Configuration& configuration) {
  const std::string varied = varied_axis(configuration);
  const auto& tables = configuration.definition->tables;
  return !varied.empty() && std::any_of(tables.begin(), tables.end(), [&](const AxisTable& t) {
    return t.open && t.axes.front().name == varied;
  }) && configuration.allowed();
}

}  // namespace warpgauge::detail
