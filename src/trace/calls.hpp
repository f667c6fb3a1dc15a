#pragma once

#include <string_view>

namespace warpgauge::detail {

/// What a call of NVIDIA's driver means to a trace.
enum class Call : unsigned char {
  other,
  context,
  kernel,
  /// A graph or a fill, of which the number of activities is not known. Nor is a copy's.
  work,
  copy,
  synchronisation,
  /// Of device memory, or of pinned memory on the host.
  allocation,
  release,
  /// Gives device memory an address, or takes it away.
  mapping,
  /// Loads code, which is how every compilation at run time ends.
  compilation,
  capture_begins,
  capture_ends,
};

/// By name, so that it holds for the variants that a newer driver adds.
inline Call call_named(std::string_view name) {
  const auto begins = [&](std::string_view start) { return name.substr(0, start.size()) == start; };
  if (begins("cuDevicePrimaryCtxRetain") || begins("cuCtxCreate")) return Call::context;
  if (begins("cuLaunchKernel") || begins("cuLaunchCooperativeKernel")) return Call::kernel;
  if (begins("cuGraphLaunch") || begins("cuMemset")) return Call::work;
  if (begins("cuMemcpy")) return Call::copy;
  if (name.find("Synchronize") != std::string_view::npos) return Call::synchronisation;
  if (begins("cuMemAlloc") || begins("cuMemHostAlloc") || name == "cuMemCreate")
    return Call::allocation;
  if (begins("cuMemFree")) return Call::release;
  if (name == "cuMemMap" || name == "cuMemUnmap") return Call::mapping;
  if (begins("cuModuleLoad") || begins("cuLibraryLoad")) return Call::compilation;
  if (begins("cuStreamBeginCapture")) return Call::capture_begins;
  if (begins("cuStreamEndCapture")) return Call::capture_ends;
  return Call::other;
}

/// Whether the host may wait in it for the GPU.
inline bool may_wait(Call call) {
  return call == Call::synchronisation || call == Call::copy || call == Call::release;
}

}  // namespace warpgauge::detail
