// What the injected library knows of its process.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "device/operation.hpp"
#include "trace/injected/host_clock.hpp"
#include "trace/ledger.hpp"
#include "trace/memory_use.hpp"

namespace warpgauge::detail {

struct Books {
  std::mutex mutex;
  Ledger ledger;
  HostClock clock{};
  MemoryUse memory{};
  /// By symbol, the code of every loaded kernel that has it, by fingerprint.
  std::map<std::string, std::map<std::string, KernelCode>> code{};
  /// Those that were given work, and still exist.
  std::set<CUcontext> contexts{};
  /// While a stream is captured, a launch may only add a node to a graph.
  int captures = 0;
  /// Of kernels outside graphs: how many ran at least, and how many CUPTI told of.
  std::size_t launched = 0;
  std::size_t recorded = 0;

  /// The ledger, once it has been told the time.
  Ledger& ledger_now() {
    ledger.set_host_time(clock.now_ns());
    return ledger;
  }
};

/// They are never destroyed, since CUPTI and NVTX may call while the process exits.
Books& books();

}  // namespace warpgauge::detail
