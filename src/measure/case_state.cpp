#include "measure/case_state.hpp"

#include <warpgauge/occupancy.hpp>

#include "common/errors.hpp"
#include "common/launch_limits.hpp"
#include "measure/verification.hpp"

namespace warpgauge::detail {

void CaseState::queue_reset(cudaStream_t stream) const {
  for (const Storage* buffer : buffers) buffer->restore(stream);
  for (const Work& reset : resets) reset(stream);
}

void CaseState::queue_work(cudaStream_t stream) const {
  for (const Work& step : steps) step(stream);
}

std::vector<Region*> CaseState::regions() const {
  std::vector<Region*> all = lent_regions();
  for (const Storage* buffer : buffers) {
    if (!buffer->borrowed()) all.push_back(&buffer->region());
  }
  return all;
}

void CaseState::describe_launch(cudaFuncAttributes kernel, const Shape& shape) const {
  if (shape.threads() == 0) throw std::invalid_argument("a block needs at least one thread");
  const std::string obstacle = launch_obstacle(shape, kernel, device);

  // The heuristic must not depend on how far earlier configurations happened to opt in.
  kernel.maxDynamicSharedSizeBytes = static_cast<int>(dynamic_shared_limit(kernel, device));
  if (!outcome.kernel) {
    const Occupancy occupancy = occupancy_at(kernel, device, shape.threads(), shape.shared_bytes());
    outcome.kernel = {
        {shape.grid().x, shape.grid().y, shape.grid().z},
        {shape.block().x, shape.block().y, shape.block().z},
        kernel.numRegs,
        kernel.sharedSizeBytes,
        shape.shared_bytes(),
        kernel.localSizeBytes,
        occupancy.fraction,
        to_string(occupancy.limit),
        block_size_with_maximum_potential_occupancy(
            kernel, device, [&](std::size_t threads) { return shape.shared_bytes_at(threads); })};
    if (occupancy_is_estimated(device)) {
      outcome.warnings.emplace_back(
          "occupancy and the heuristic's block are estimates: the GPU is newer than the toolkit");
    }
  }
  if (!obstacle.empty()) throw Skip("cannot launch: " + obstacle);
}

void CaseState::expect(Storage& result, const Source& source, std::optional<Criterion> asked) {
  if (result.kind() == BufferKind::input || result.kind() == BufferKind::scratch) {
    throw std::invalid_argument("expect() needs an output, zeroed or in/out buffer");
  }
  if (asked && asked->relative_norm && result.element().encoding == Encoding::opaque) {
    throw std::invalid_argument("a RelativeNorm needs a buffer of numbers");
  }
  if (unchecked) return;
  if (result.reference() == nullptr) {
    const TimeoutPause pause(pause_timeout);
    result.set_reference(source);
  }
  const Criterion usual{default_tolerance(result.element()), std::nullopt};
  expectations.push_back({&result, asked.value_or(usual)});
}

}  // namespace warpgauge::detail
