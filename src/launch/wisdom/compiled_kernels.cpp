#include "launch/wisdom/compiled_kernels.hpp"

#include <warpgauge/occupancy.hpp>

#include "common/block_axes.hpp"

namespace warpgauge::detail {
namespace {

/// 0 unless the configuration has a one-dimensional block.
std::int64_t threads_of(const Parameters& configuration) {
  const auto [x, y, z] = block_axes(configuration);
  const Value* value = y.empty() && z.empty() ? configuration.find(x) : nullptr;
  const auto* threads = value != nullptr ? std::get_if<std::int64_t>(&value->variant()) : nullptr;
  return threads != nullptr ? *threads : 0;
}

}  // namespace

WisdomAddress wisdom_address(const std::string& benchmark, const Parameters& workload) {
  WisdomAddress address{benchmark};
  std::size_t extents = 0;
  for (const Setting& setting : workload) {
    const auto* integer = std::get_if<std::int64_t>(&setting.value.variant());
    if (integer != nullptr && *integer >= 0 && extents < address.problem_size.size()) {
      address.problem_size[extents++] = *integer;
    } else {
      address.key += "/" + setting.axis + ":" + setting.value.text();
    }
  }
  return address;
}

WisdomQuery query_for(const cudaDeviceProp& device, const WisdomAddress& address,
                      UsableConfiguration usable) {
  return {device.name, device.major * 10 + device.minor, address.problem_size, "",
          std::move(usable)};
}

TunedBlock choose_block(const Wisdom& wisdom, const WisdomAddress& address,
                        const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
                        unsigned fallback) {
  const auto launchable = [&](const Parameters& configuration) {
    const std::int64_t threads = threads_of(configuration);
    return threads > 0 && threads <= kernel.maxThreadsPerBlock;
  };
  const WisdomChoice choice = wisdom.select(query_for(device, address, launchable));
  if (choice) return {static_cast<unsigned>(threads_of(choice.configuration)), choice.reason};
  if (fallback != 0) return {fallback, "the default: " + choice.reason};
  return {static_cast<unsigned>(block_size_with_maximum_potential_occupancy(kernel, device)),
          "the occupancy heuristic: " + choice.reason};
}

}  // namespace warpgauge::detail
