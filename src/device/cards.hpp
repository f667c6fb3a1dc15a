// What the runtimes do not report about the vendors' cards, or report in a form of their own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warpgauge::detail {

/// A UUID of 16 bytes, as nvidia-smi or rocminfo prints it.
std::string nvidia_uuid(const char* bytes);
/// Cards without a serial number share a UUID, and get one from their place on the bus.
std::string amd_uuid(const char* bytes, int pci_domain, int pci_bus, int pci_device);

/// The kernel module's version, or "unknown". The runtimes tell only their own.
std::string nvidia_driver_version();
std::string amd_driver_version();

/// "gfx90a" for "gfx90a:sramecc+:xnack-".
std::string amd_architecture(std::string_view with_features);
/// The most that any card of that family has. HIP reports one die's L2, and no Infinity Cache.
std::size_t amd_cache_bytes(std::string_view architecture);
/// Whether its memory makes two transfers in each cycle of the clock that HIP reports.
bool amd_has_hbm2(std::string_view architecture);

}  // namespace warpgauge::detail
