// The part of a compiled kernel's lookup that needs no GPU.
#pragma once

#include <warpgauge/launch/wisdom.hpp>

#include <driver_types.h>

namespace warpgauge::detail {

/// Where a benchmark's workload is filed.
struct WisdomAddress {
  std::string key;
  std::array<std::int64_t, 3> problem_size{1, 1, 1};
};

/// Must agree with scripts/warpgauge/wisdom/winners.py.
WisdomAddress wisdom_address(const std::string& benchmark, const Parameters& workload);

WisdomQuery query_for(const cudaDeviceProp& device, const WisdomAddress& address,
                      UsableConfiguration usable);

TunedBlock choose_block(const Wisdom& wisdom, const WisdomAddress& address,
                        const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
                        unsigned fallback);

}  // namespace warpgauge::detail
