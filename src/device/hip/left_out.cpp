// What only CUDA has. The harness asks first, and goes without.

#include <stdexcept>

#include "device/all_streams.hpp"
#include "device/energy.hpp"
#include "device/persisting_l2.hpp"
#include "device/profiler_range.hpp"

namespace warpgauge::detail {

bool can_join_streams() {
  return false;
}

void make_all_streams_wait(gpu::Event /*event*/) {
  throw std::logic_error("HIP cannot join all streams");
}

void record_all_streams(gpu::Event event) {
  make_all_streams_wait(event);
}

std::optional<std::size_t> persisting_l2_bytes() {
  return std::nullopt;
}

bool reset_persisting_l2(std::size_t /*usual_bytes*/, bool /*by_launch*/) {
  return false;
}

bool asks_to_persist(const Shape& /*shape*/) {
  return false;
}

std::optional<double> joules_so_far(const std::string& /*gpu_uuid*/) {
  return std::nullopt;
}

ProfilerRange::ProfilerRange(const std::string& /*name*/) {}

ProfilerRange::~ProfilerRange() = default;

}  // namespace warpgauge::detail
