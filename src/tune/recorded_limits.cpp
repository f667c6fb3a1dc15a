#include "tune/recorded_limits.hpp"

namespace warpgauge::detail {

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

}  // namespace warpgauge::detail
