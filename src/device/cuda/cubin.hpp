// Reads from a loaded module's machine code what a trace does not tell. It needs no GPU.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "device/operation.hpp"

namespace warpgauge::detail {

/// Each kernel's `fingerprint` and `local_bytes`, by symbol. Nothing if it is not a whole cubin.
///
/// A fingerprint also covers the module's constants and device functions, whether the kernel uses
/// them or not, and every kernel of a module that launches from the device. So equal fingerprints
/// mean equal code, and different ones may not matter. A module that launches graphs has none.
std::map<std::string, KernelCode> kernels_in(std::string_view cubin);

}  // namespace warpgauge::detail
