#include "results/row.hpp"

#include <cmath>

namespace warpgauge::detail {
namespace {

// Digits beyond these are noise, and would double the file.
double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

Json extents(dim3 size) {
  return {size.x, size.y, size.z};
}

void add_timing(Json& row, const Timing& timing) {
  row["iterations"] = timing.samples;
  row["real_time"] = rounded(timing.net_us, 4);
  row["cpu_time"] = rounded(timing.queue_us, 3);
  row["timing"] = timing.held ? "held" : "unheld";
  row["gross_us"] = rounded(timing.gross_us, 4);
  row["control_us"] = rounded(timing.control_us, 4);
  row["spread_us"] = rounded(timing.spread_us, 4);
  row["below_resolution"] = timing.below_resolution;
  row["sm_clock_mhz"] = std::lround(timing.sm_clock_mhz);
  row["throttled_rounds"] = timing.throttled_rounds;
  row["contended_rounds"] = timing.contended_rounds;
  for (const Round& round : timing.rounds) {
    row["rounds"].push_back({{"samples", round.gross_us.size()},
                             {"net_us", rounded(round.net_us(), 3)},
                             {"sm_clock_mhz", std::lround(round.sm_clock_mhz)},
                             {"throttled", round.throttled},
                             {"contended", round.contended}});
  }
}

void add_rates(Json& row, const Amounts& amounts, double net_us, double peak_bytes_per_second) {
  const auto rate = [&](double amount) { return rounded(amount / (net_us * 1e-6), 0); };
  if (amounts.bytes > 0) {
    row["bytes_per_second"] = rate(amounts.bytes);
    if (peak_bytes_per_second > 0) {
      row["share_of_peak"] = rounded(rate(amounts.bytes) / peak_bytes_per_second, 4);
    }
  }
  if (amounts.flops > 0) row["flops_per_second"] = rate(amounts.flops);
  if (amounts.items > 0) row["items_per_second"] = rate(amounts.items);
}

void add_kernel(Json& row, const KernelFacts& kernel) {
  row["grid"] = extents(kernel.grid);
  row["block"] = extents(kernel.block);
  row["registers"] = kernel.registers;
  row["static_shared_bytes"] = kernel.static_shared_bytes;
  row["dynamic_shared_bytes"] = kernel.dynamic_shared_bytes;
  row["local_bytes"] = kernel.local_bytes;
  row["occupancy"] = rounded(kernel.occupancy.fraction, 4);
  row["occupancy_limit"] = to_string(kernel.occupancy.limit);
  row["heuristic_block"] = kernel.heuristic_block;
}

}  // namespace

Json outcome_fields(const Outcome& outcome, double peak_bytes_per_second) {
  Json row = {{"iterations", 0}, {"real_time", 0.0}, {"cpu_time", 0.0}};
  if (outcome.status == Status::measured) {
    add_timing(row, outcome.timing);
    if (!outcome.timing.below_resolution) {
      add_rates(row, outcome.amounts, outcome.timing.net_us, peak_bytes_per_second);
    }
    row["device_memory_bytes"] = outcome.device_memory_bytes;
  } else {
    const bool failed = outcome.status == Status::failed;
    row[failed ? "error_occurred" : "skipped"] = true;
    row[failed ? "error_message" : "skip_message"] = outcome.message;
  }
  row["verification"] = outcome.verification == Verification::none     ? "none"
                        : outcome.verification == Verification::passed ? "passed"
                                                                       : "failed";
  if (outcome.kernel) add_kernel(row, *outcome.kernel);
  if (const auto& facts = outcome.runtime_kernel) {
    row.update({{"tuning_key", facts->tuning_key},
                {"problem_size", facts->problem_size},
                {"tunables", facts->tunables},
                {"source_hash", facts->source_hash}});
    if (!facts->headers_hash.empty()) row["headers_hash"] = facts->headers_hash;
  }
  if (!outcome.counters.empty()) row["counters"] = outcome.counters;
  if (!outcome.warnings.empty()) row["warnings"] = outcome.warnings;
  return row;
}

Json failure_fields(const std::string& message) {
  Outcome outcome;
  outcome.status = Status::failed;
  outcome.message = message;
  return outcome_fields(outcome, 0);
}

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
