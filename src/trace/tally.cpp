#include "trace/tally.hpp"

#include <algorithm>

namespace warpgauge::detail {
namespace {

void add_to(Operation& sum, const Activity& activity) {
  ++sum.count;
  sum.time_us += 1e-3 * static_cast<double>(activity.end_ns - activity.start_ns);
  sum.bytes += activity.bytes;
}

bool has_shape(const Tally::Entry& entry, const Activity& launch) {
  const Operation& known = entry.operation;
  // The variants of a Triton kernel share their symbol, and mostly differ in their registers.
  return known.grid == launch.grid && known.block == launch.block &&
         known.cluster == launch.cluster && known.kernel.registers == launch.registers &&
         known.dynamic_shared_bytes == launch.dynamic_shared_bytes && entry.device == launch.device;
}

}  // namespace

void Tally::add(const Activity& activity) {
  if (!activity.involves_host) {
    busy_by_device_[activity.device].add(activity.start_ns, activity.end_ns);
  }
  if (activity.kind == Operation::Kind::launch) {
    add_launch(activity);
  } else {
    add_to(sum_of(activity.kind), activity);
  }
}

void Tally::count(Operation::Kind kind) {
  ++sum_of(kind).count;
}

std::vector<Tally::Entry> Tally::entries() const {
  std::vector<Entry> all;
  for (const auto& [symbol, shapes] : shapes_by_symbol_) {
    all.insert(all.end(), shapes.begin(), shapes.end());
  }
  for (const auto& [kind, sum] : others_) all.push_back({0, sum});
  return all;
}

std::uint64_t Tally::busy_ns() {
  std::uint64_t total = 0;
  for (auto& [device, busy] : busy_by_device_) total += busy.total_ns();
  return total;
}

void Tally::add_launch(const Activity& activity) {
  auto kernel = shapes_by_symbol_.find(activity.symbol);
  if (kernel == shapes_by_symbol_.end()) {
    kernel = shapes_by_symbol_.try_emplace(std::string(activity.symbol)).first;
  }
  std::vector<Entry>& shapes = kernel->second;
  const auto known = std::find_if(shapes.begin(), shapes.end(),
                                  [&](const Entry& each) { return has_shape(each, activity); });
  if (known != shapes.end()) {
    add_to(known->operation, activity);
  } else if (shapes.size() < kMostShapes) {
    shapes.push_back({activity.device, operation_of(activity)});
  } else {
    shapes.back().operation.grid = {};
    add_to(shapes.back().operation, activity);
  }
}

Operation& Tally::sum_of(Operation::Kind kind) {
  return others_.try_emplace(kind, Operation{kind, 0}).first->second;
}

}  // namespace warpgauge::detail
