#include "results/descriptions.hpp"

namespace warpgauge::detail {

Json device_fields(const DeviceInfo& device) {
  const gpu::DeviceProperties& card = device.properties;
  Json limits = {
      {"platform", WARPGAUGE_RUNTIME_PREFIX},
      {"architecture", device.architecture},
      {"compute_capability", std::to_string(card.major) + "." + std::to_string(card.minor)},
      {"sm_count", card.multiProcessorCount},
      {"warp_size", card.warpSize},
      {"max_block", card.maxThreadsDim},
      {"max_grid", card.maxGridSize},
      {"registers_per_block", card.regsPerBlock},
      {"default_shared_bytes_per_block", card.sharedMemPerBlock},
      {"max_threads_per_block", card.maxThreadsPerBlock},
      {"max_threads_per_sm", card.maxThreadsPerMultiProcessor},
      {"max_blocks_per_sm", device.most_blocks},
      {"registers_per_sm", device.registers},
      {"shared_bytes_per_sm", device.shared_bytes},
      {"shared_bytes_per_block", gpu::most_shared_bytes(card)},
      {"l2_bytes", card.l2CacheSize},
      {"memory_bytes", card.totalGlobalMem},
      {"max_sm_clock_mhz", device.max_sm_clock_mhz},
      {"peak_bytes_per_second", device.peak_bytes_per_second}};
  // HIP gives 9.0 for an MI200, and readers would take that for Hopper.
  if (device.architecture.rfind("gfx", 0) == 0) limits.erase("compute_capability");
  return {{"gpu_name", std::string(card.name)},
          {"gpu_uuid", device.uuid},
          {"gpu", limits},
          {"driver_version", device.driver_version},
          {"cuda_driver_version", device.cuda_driver_version},
          {"toolkit_version", device.toolkit_version}};
}

Json parameters_json(const Parameters& parameters) {
  Json object = Json::object();
  for (const Setting& setting : parameters) {
    std::visit([&](const auto& value) { object[setting.axis] = value; }, setting.value.variant());
  }
  return object;
}

Parameters parameters_from(const Json& object) {
  Parameters parameters;
  for (const auto& [axis, value] : object.items()) {
    parameters.set(axis, value.is_string()           ? Value(value.get<std::string>())
                         : value.is_number_integer() ? Value(value.get<std::int64_t>())
                                                     : Value(value.get<double>()));
  }
  return parameters;
}

}  // namespace warpgauge::detail
