// Measurements as fields of the result file (docs/results.md).
#pragma once

#include "common/json.hpp"
#include "device/device_info.hpp"
#include "measure/outcome.hpp"
#include "sweep/configuration.hpp"

namespace warpgauge::detail {

/// The fields of a row that one process contributes. Times are in microseconds.
Json outcome_fields(const Outcome& outcome, double peak_bytes_per_second);
Json failure_fields(const std::string& message);
Json device_fields(const DeviceInfo& device);
/// The launch limits among those fields, for a supervisor, which cannot ask CUDA.
cudaDeviceProp limits_from(const Json& context);

Json parameters_json(const Parameters& parameters);
Parameters parameters_from(const Json& object);

inline bool is_failed(const Json& row) {
  return row.value("error_occurred", false);
}
inline bool is_skipped(const Json& row) {
  return row.value("skipped", false);
}
inline bool is_measured(const Json& row) {
  return !is_failed(row) && !is_skipped(row);
}

}  // namespace warpgauge::detail
