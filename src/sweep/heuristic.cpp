#include "sweep/heuristic.hpp"

#include <algorithm>
#include <array>

namespace warpgauge::detail {
namespace {

constexpr std::array<const char*, 4> kBlockAxes = {"block_z", "block_y", "block_x", "block"};

// The heuristic picks a thread count, not a shape: the outermost axis absorbs it.
const char* varied_axis(const Configuration& configuration) {
  for (const char* axis : kBlockAxes) {
    if (configuration.tuning.find(axis) != nullptr) return axis;
  }
  return nullptr;
}

}  // namespace

std::string curve_of(const Configuration& configuration) {
  const char* axis = varied_axis(configuration);
  if (axis == nullptr) return {};
  Configuration curve = configuration;
  curve.tuning.set(axis, "*");
  return curve.base_name();
}

std::optional<Configuration> with_threads(const Configuration& configuration, std::size_t threads) {
  const char* varied = varied_axis(configuration);
  if (varied == nullptr || threads == 0) return std::nullopt;
  const Parameters all = configuration.parameters();
  std::size_t others = 1;
  for (const char* axis : kBlockAxes) {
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
  const char* varied = varied_axis(configuration);
  const auto& tables = configuration.definition->tables;
  return varied != nullptr &&
         std::any_of(tables.begin(), tables.end(),
                     [&](const AxisTable& t) { return t.open && t.axes.front().name == varied; }) &&
         configuration.allowed();
}

}  // namespace warpgauge::detail
