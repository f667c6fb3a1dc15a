#include "device/cards.hpp"

#include <fmt/format.h>

#include <fstream>
#include <regex>

namespace warpgauge::detail {
namespace {

constexpr std::size_t kUuidBytes = 16;

std::string version_in(const char* file_name, const char* pattern) {
  std::ifstream file(file_name);
  std::string line;
  std::getline(file, line);
  std::smatch version;
  return std::regex_search(line, version, std::regex(pattern)) ? version.str() : "unknown";
}

bool matches(std::string_view text, const char* pattern) {
  return std::regex_match(text.begin(), text.end(), std::regex(pattern));
}

}  // namespace

std::string nvidia_uuid(const char* bytes) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < kUuidBytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(bytes[i]));
  }
  return text;
}

std::string amd_uuid(const char* bytes, int pci_domain, int pci_bus, int pci_device) {
  const std::string digits(bytes, kUuidBytes);
  if (matches(digits, "[0-9a-fA-F]+")) return "GPU-" + digits;
  return fmt::format("GPU-pci-{:04x}-{:02x}-{:02x}", pci_domain, pci_bus, pci_device);
}

std::string nvidia_driver_version() {
  return version_in("/proc/driver/nvidia/version", R"(\d{3,}\.\d+(\.\d+)?)");
}

// The driver that comes with Linux has no version of its own.
std::string amd_driver_version() {
  return version_in("/sys/module/amdgpu/version", R"(\d+(\.\d+)+)");
}

std::string amd_architecture(std::string_view with_features) {
  return std::string(with_features.substr(0, with_features.find(':')));
}

std::size_t amd_cache_bytes(std::string_view architecture) {
  constexpr std::size_t kMiB = std::size_t{1} << 20;
  if (matches(architecture, "gfx([78]..|90.|101.)")) return 8 * kMiB;  // up to MI200, and RDNA 1
  if (matches(architecture, "gfx(103|11.|120).")) return 128 * kMiB;   // RDNA 2 to 4
  return 256 * kMiB;                                                   // from MI300 on
}

bool amd_has_hbm2(std::string_view architecture) {
  return matches(architecture, "gfx90[068a]");
}

}  // namespace warpgauge::detail
