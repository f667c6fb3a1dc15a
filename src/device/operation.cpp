#include "device/operation.hpp"

#include <map>
#include <numeric>
#include <tuple>

namespace warpgauge::detail {

Operations tallied(const Operations& operations) {
  Operations joined;
  std::map<std::tuple<Operation::Kind, std::string, Extent, Extent, std::size_t>, std::size_t>
      places;
  for (const Operation& each : operations) {
    const auto [place, is_new] = places.try_emplace(
        {each.kind, each.kernel.symbol, each.grid, each.block, each.dynamic_shared_bytes},
        joined.size());
    if (is_new) {
      joined.push_back(each);
      continue;
    }
    Operation& sum = joined[place->second];
    sum.count += each.count;
    sum.time_us += each.time_us;
    sum.bytes += each.bytes;
  }
  return joined;
}

double total_us(const Operations& operations) {
  return std::accumulate(operations.begin(), operations.end(), 0.0,
                         [](double sum, const Operation& each) { return sum + each.time_us; });
}

}  // namespace warpgauge::detail
