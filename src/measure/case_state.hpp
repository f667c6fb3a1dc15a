// What a benchmark's body declared through its Case.
#pragma once

#include <optional>
#include <vector>

#include "measure/backend.hpp"
#include "measure/workload_store.hpp"

namespace warpgauge::detail {

struct Expectation {
  const Storage* result;
  Tolerance tolerance;
  /// The buffer's place in the body, from 1, for messages.
  std::size_t number;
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
  std::vector<Work> resets{};
  std::vector<Expectation> expectations{};
  std::optional<double> declared_bytes{};
  /// A captured output may hold NaN where the kernel writes nothing.
  bool nan_equals_nan = false;
};

}  // namespace warpgauge::detail
