// A card and a configuration's axes as fields of the result file (docs/reference/results.md).
#pragma once

#include <warpgauge/parameters.hpp>

#include "common/json.hpp"
#include "device/device_info.hpp"

namespace warpgauge::detail {

Json device_fields(const DeviceInfo& device);

Json parameters_json(const Parameters& parameters);
Parameters parameters_from(const Json& object);

}  // namespace warpgauge::detail
