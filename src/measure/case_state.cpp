#include "measure/case_state.hpp"

#include "common/errors.hpp"
#include "common/launch_limits.hpp"
#include "device/platform.hpp"
#include "measure/verification.hpp"

namespace warpgauge::detail {

void CaseState::queue_reset(gpu::Stream stream) const {
  for (const Storage* buffer : buffers) buffer->restore(stream);
  for (const Work& reset : resets) reset(stream);
}

void CaseState::queue_work(gpu::Stream stream) const {
  for (const Work& step : steps) step(stream);
}

std::vector<Region*> CaseState::regions() const {
  std::vector<Region*> all = lent_regions();
  for (const Storage* buffer : buffers) {
    if (!buffer->borrowed()) all.push_back(&buffer->region());
  }
  return all;
}

void CaseState::describe_launch(const void* kernel, const gpu::KernelAttributes& attributes,
                                const Shape& shape) const {
  if (shape.threads() == 0) throw std::invalid_argument("a block needs at least one thread");
  const std::string obstacle = launch_obstacle(shape, attributes, device);
  if (!outcome.kernel) {
    const KernelFit fit = fit_of(kernel, attributes, shape, device);
    outcome.kernel = {{shape.grid().x, shape.grid().y, shape.grid().z},
                      {shape.block().x, shape.block().y, shape.block().z},
                      attributes.numRegs,
                      attributes.sharedSizeBytes,
                      shape.shared_bytes(),
                      attributes.localSizeBytes,
                      fit.occupancy,
                      fit.limit,
                      fit.heuristic_block};
    if (fit.estimated) {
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
