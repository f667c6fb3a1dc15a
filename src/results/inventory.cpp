#include "results/inventory.hpp"

#include <algorithm>
#include <cmath>

namespace warpgauge::detail {
namespace {

Json operations_json(const Operations& operations, Json& kernels) {
  const double whole_us = total_us(operations);
  Json listed = Json::array();
  for (const Operation& operation : operations) {
    Json json = operation_json(operation);
    if (json.contains("kernel")) {
      const auto index =
          std::find(kernels.begin(), kernels.end(), json["kernel"]) - kernels.begin();
      kernels[index] = json["kernel"];
      json["kernel"] = index;
    }
    if (operation.time_us > 0) json["share"] = std::round(1e3 * operation.time_us / whole_us) / 1e3;
    listed.push_back(std::move(json));
  }
  return listed;
}

}  // namespace

Json inventory_json(const Results& results) {
  Json kernels = Json::array();
  Json configurations = Json::array();
  for (const WorkloadResults& workload : results.workloads) {
    for (const Entry& entry : workload.entries) {
      if (!entry.operations) continue;
      configurations.push_back({{"run_name", entry.configuration.run_name()},
                                {"operations", operations_json(*entry.operations, kernels)}});
    }
  }
  if (configurations.empty()) return nullptr;
  return {{"kernels", std::move(kernels)}, {"configurations", std::move(configurations)}};
}

}  // namespace warpgauge::detail
