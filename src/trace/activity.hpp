#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "device/operation.hpp"

namespace warpgauge::detail {

/// One launch, copy or fill as CUPTI recorded it. It owns nothing, since there may be millions.
struct Activity {
  Operation::Kind kind = Operation::Kind::launch;
  /// Both are 0 where CUPTI could not take them.
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  /// Rises with each call of the host. A graph's nodes have the number of its launch.
  std::uint32_t call = 0;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  bool in_graph = false;

  // Of a copy or a fill.
  std::size_t bytes = 0;
  bool involves_host = false;

  // Of a launch.
  std::string_view symbol{};
  int registers = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_bytes = 0;
  Extent grid{};
  Extent block{};
  Extent cluster{};
};

/// Without what only the kernel's module and the card can tell.
Operation operation_of(const Activity& activity);

/// Completes a kernel with what kernels_in() found in its module.
void add_code(KernelCode& kernel, const KernelCode& loaded);

}  // namespace warpgauge::detail
