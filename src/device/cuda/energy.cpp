#include "device/energy.hpp"

#include <dlfcn.h>

namespace warpgauge::detail {
namespace {

/// Declared by its arguments, since NVML's header is not in every toolkit. False on any failure.
template <typename... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

std::optional<double> joules_so_far(const std::string& gpu_uuid) {
  static const bool started = call_nvml("nvmlInit_v2");
  void* card = nullptr;
  unsigned long long millijoules = 0;
  if (started && call_nvml("nvmlDeviceGetHandleByUUID", gpu_uuid.c_str(), &card) &&
      call_nvml("nvmlDeviceGetTotalEnergyConsumption", card, &millijoules)) {
    return 1e-3 * static_cast<double>(millijoules);
  }
  return std::nullopt;
}

}  // namespace warpgauge::detail
