#pragma once

#include <string_view>

namespace warpgauge::detail {

/// What a call of NVIDIA's driver means to a trace.
enum class Call : unsigned char {
  other,
  context,
  kernel,
  /// A graph, a copy or a fill, of which the number of activities is not known.
  work,
  synchronisation,
  allocation,
  capture_begins,
  capture_ends,
};

/// By name, so that it holds for the variants that a newer driver adds.
inline Call call_named(std::string_view name) {
  const auto begins = [&](std::string_view start) { return name.substr(0, start.size()) == start; };
  if (begins("cuDevicePrimaryCtxRetain") || begins("cuCtxCreate")) return Call::context;
  if (begins("cuLaunchKernel") || begins("cuLaunchCooperativeKernel")) return Call::kernel;
  if (begins("cuGraphLaunch") || begins("cuMemcpy") || begins("cuMemset")) return Call::work;
  if (name.find("Synchronize") != std::string_view::npos) return Call::synchronisation;
  if (begins("cuMemAlloc") || begins("cuMemHostAlloc")) return Call::allocation;
  if (begins("cuStreamBeginCapture")) return Call::capture_begins;
  if (begins("cuStreamEndCapture")) return Call::capture_ends;
  return Call::other;
}

}  // namespace warpgauge::detail
