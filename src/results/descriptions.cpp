#include "results/descriptions.hpp"

namespace warpgauge::detail {

Json device_fields(const DeviceInfo& device) {
  const cudaDeviceProp& gpu = device.properties;
  return {{"gpu_name", std::string(gpu.name)},
          {"gpu_uuid", device.uuid},
          {"gpu",
           {{"compute_capability", std::to_string(gpu.major) + "." + std::to_string(gpu.minor)},
            {"sm_count", gpu.multiProcessorCount},
            {"warp_size", gpu.warpSize},
            {"max_block", gpu.maxThreadsDim},
            {"max_grid", gpu.maxGridSize},
            {"registers_per_block", gpu.regsPerBlock},
            {"default_shared_bytes_per_block", gpu.sharedMemPerBlock},
            {"max_threads_per_block", gpu.maxThreadsPerBlock},
            {"max_threads_per_sm", gpu.maxThreadsPerMultiProcessor},
            {"max_blocks_per_sm", gpu.maxBlocksPerMultiProcessor},
            {"registers_per_sm", gpu.regsPerMultiprocessor},
            {"shared_bytes_per_sm", gpu.sharedMemPerMultiprocessor},
            {"shared_bytes_per_block", gpu.sharedMemPerBlockOptin},
            {"l2_bytes", gpu.l2CacheSize},
            {"memory_bytes", gpu.totalGlobalMem},
            {"max_sm_clock_mhz", device.max_sm_clock_mhz},
            {"peak_bytes_per_second", device.peak_bytes_per_second}}},
          {"driver_version", device.driver_version},
          {"cuda_driver_version", device.cuda_driver_version},
          {"toolkit_version", device.toolkit_version}};
}

cudaDeviceProp limits_from(const Json& context) {
  const Json& fields = context.at("gpu");
  cudaDeviceProp gpu{};
  const std::string capability = fields["compute_capability"];
  gpu.major = std::stoi(capability);
  gpu.minor = std::stoi(capability.substr(capability.find('.') + 1));
  fields["sm_count"].get_to(gpu.multiProcessorCount);
  fields["warp_size"].get_to(gpu.warpSize);
  fields["max_block"].get_to(gpu.maxThreadsDim);
  fields["max_grid"].get_to(gpu.maxGridSize);
  fields["registers_per_block"].get_to(gpu.regsPerBlock);
  fields["default_shared_bytes_per_block"].get_to(gpu.sharedMemPerBlock);
  fields["max_threads_per_block"].get_to(gpu.maxThreadsPerBlock);
  fields["max_threads_per_sm"].get_to(gpu.maxThreadsPerMultiProcessor);
  fields["max_blocks_per_sm"].get_to(gpu.maxBlocksPerMultiProcessor);
  fields["registers_per_sm"].get_to(gpu.regsPerMultiprocessor);
  fields["shared_bytes_per_sm"].get_to(gpu.sharedMemPerMultiprocessor);
  fields["shared_bytes_per_block"].get_to(gpu.sharedMemPerBlockOptin);
  return gpu;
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
