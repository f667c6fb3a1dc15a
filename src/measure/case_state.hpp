// What a benchmark's body declared through its Case.
#pragma once

#include <optional>
#include <vector>

#include "device/element_kernels.hpp"
#include "measure/backend.hpp"
#include "measure/workload_store.hpp"

namespace warpgauge::detail {

struct Expectation {
  const Storage* result;
  Criterion criterion;
};

struct CaseState {
  Parameters parameters;
  const cudaDeviceProp& device;
  WorkloadStore& store;
  const PauseTimeout& pause_timeout;
  Outcome& outcome;

  std::vector<Storage*> buffers{};
  std::size_t kept_objects = 0;
  std::vector<Work> steps{};
  /// Some step is not a plain launch, so it might use any stream.
  bool has_callable = false;
  /// Some launch asks for lines that persist in L2.
  bool has_access_policy = false;
  std::vector<Work> resets{};
  std::vector<Expectation> expectations{};
  std::optional<double> declared_bytes{};
  /// References are not made, since nothing will be compared with them.
  bool unchecked = false;
  /// A captured output may hold NaN where the kernel writes nothing.
  bool nan_equals_nan = false;
  /// The first launch was right, and the graph timer has begun.
  bool timed_by_graph = false;
  /// The store holds something that the next configuration must not inherit.
  bool store_spoiled = false;
};

}  // namespace warpgauge::detail
