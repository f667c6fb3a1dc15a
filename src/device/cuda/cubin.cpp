#include "device/cuda/cubin.hpp"

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "common/hash.hpp"

namespace warpgauge::detail {
namespace {

using Sections = std::map<std::string, std::string_view>;

constexpr std::string_view kCodePrefix = ".text.";

/// Like the other readers here, it throws std::out_of_range past the end.
template <typename T>
T read_at(std::string_view bytes, std::size_t offset) {
  if (bytes.substr(offset).size() < sizeof(T)) throw std::out_of_range("a cubin is cut short");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

std::string text_at(std::string_view table, std::size_t offset) {
  const std::string_view rest = table.substr(offset);
  return std::string(rest.substr(0, rest.find('\0')));
}

Sections sections_of(std::string_view cubin) {
  const auto header = read_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(cubin, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto contents = [&](const Elf64_Shdr& each) {
    return each.sh_type == SHT_NOBITS ? "" : cubin.substr(each.sh_offset, each.sh_size);
  };
  const std::string_view names = contents(section(header.e_shstrndx));
  Sections sections;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    sections[text_at(names, section(i).sh_name)] = contents(section(i));
  }
  return sections;
}

/// .nv.info holds records of a format, an attribute and, in one format, that many bytes of words.
std::map<std::string, std::size_t> stack_sizes(Sections& sections) {
  struct Record {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t bytes;
  };
  constexpr std::uint8_t kSizedFormat = 4;
  constexpr std::uint8_t kMinStackSize = 0x12;
  const std::string_view info = sections[".nv.info"];
  std::map<std::string, std::size_t> sizes;
  for (std::size_t offset = 0; offset < info.size();) {
    const auto record = read_at<Record>(info, offset);
    offset += sizeof(record);
    if (record.format != kSizedFormat) continue;
    if (record.attribute == kMinStackSize) {
      const auto [index, bytes] = read_at<std::array<std::uint32_t, 2>>(info, offset);
      const auto symbol = read_at<Elf64_Sym>(sections[".symtab"], index * sizeof(Elf64_Sym));
      const bool unbounded = bytes == UINT32_MAX;  // recursion
      sizes[text_at(sections[".strtab"], symbol.st_name)] = unbounded ? 0 : bytes;
    }
    offset += record.bytes;
  }
  return sizes;
}

/// Whether the module calls a function whose name holds `part`.
bool calls(Sections& sections, std::string_view part) {
  return sections[".strtab"].find(part) != std::string_view::npos;
}

std::map<std::string, KernelCode> read_kernels(std::string_view cubin) {
  Sections sections = sections_of(cubin);
  std::map<std::string, std::size_t> stacks = stack_sizes(sections);
  std::map<std::string, std::string> own_hashes;
  // Bank 3 holds the __constant__ variables.
  std::string common_hashes = hash_text(sections[".nv.constant3"]);
  // A trace does not show what the device launches: any kernel of the module, or any graph.
  const bool launches_kernels = calls(sections, "LaunchDevice");
  const bool launches_graphs = calls(sections, "cudaGraphLaunch");
  for (const auto& [name, contents] : sections) {
    if (name.rfind(kCodePrefix, 0) != 0) continue;
    const std::string symbol = name.substr(kCodePrefix.size());
    // Bank 0 holds the parameters, which only a kernel has.
    const bool is_kernel = sections.count(".nv.constant0." + symbol) != 0;
    (is_kernel ? own_hashes[symbol] : common_hashes) += hash_text(contents);
  }
  for (auto& [symbol, hashes] : own_hashes) {
    // Bank 2 holds the compiler's own constants.
    hashes += hash_text(sections[".nv.constant2." + symbol]);
    if (launches_kernels) common_hashes += hashes;
  }
  std::map<std::string, KernelCode> kernels;
  for (const auto& [symbol, hashes] : own_hashes) {
    kernels[symbol].fingerprint = launches_graphs ? "" : hash_text(hashes + common_hashes);
    kernels[symbol].local_bytes = stacks[symbol];
  }
  return kernels;
}

}  // namespace

std::map<std::string, KernelCode> kernels_in(std::string_view cubin) {
  if (cubin.substr(0, SELFMAG) != ELFMAG) return {};
  try {
    return read_kernels(cubin);
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace warpgauge::detail
