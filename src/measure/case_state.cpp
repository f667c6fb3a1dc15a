#include "measure/case_state.hpp"

#include <algorithm>
#include <utility>

#include "common/errors.hpp"
#include "common/launch_limits.hpp"
#include "device/platform.hpp"

namespace warpgauge::detail {

void CaseState::doubt(Doubt doubt) const {
  if (std::exchange(outcome.doubt, doubt) != doubt) listener.doubt(doubt);
}

void CaseState::warn(const std::string& text) const {
  auto& warnings = outcome.warnings;
  if (std::count(warnings.begin(), warnings.end(), text) == 0) warnings.push_back(text);
}

void CaseState::queue_reset(gpu::Stream stream) const {
  for (const Storage* buffer : buffers) buffer->restore(stream);
  for (const Work& reset : resets) reset(stream);
}

void CaseState::queue_work(gpu::Stream stream) const {
  for (const Work& step : steps) step(stream);
}

double CaseState::time_queueing_us(gpu::Stream stream) {
  own_host_seconds.reset();
  const Stopwatch stopwatch;
  queue_work(stream);
  return 1e6 * own_host_seconds.value_or(stopwatch.seconds());
}

bool CaseState::is_checked(const Storage& buffer) const {
  return std::any_of(expectations.begin(), expectations.end(), [&](const Expectation& each) {
    return each.result == &buffer || each.result->memory() == buffer.memory();
  });
}

void CaseState::add_buffers_to_inputs() {
  for (const Storage* buffer : buffers) {
    if (!buffer->borrowed() && buffer->has_contents()) inputs.push_back(buffer->as_input());
  }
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

void CaseState::expect(Storage& result, const Source& source, const AskedCheck& asked) {
  if (result.kind() == BufferKind::input || result.kind() == BufferKind::scratch) {
    throw std::invalid_argument("expect() needs an output, zeroed or in/out buffer");
  }
  if (asked.relative_norm && result.element().encoding == Encoding::opaque) {
    throw std::invalid_argument("a RelativeNorm needs a buffer of numbers");
  }
  if (unchecked) return;
  if (result.reference() == nullptr) {
    const TimeoutPause pause(listener.pause_timeout);
    result.set_reference(source);
  }
  Criterion criterion{{}, asked.relative_norm};
  if (!asked.relative_norm) {
    const Tolerance usual = default_tolerance(result.element(), result.reference_scale(sums));
    criterion.tolerance = {asked.absolute.value_or(usual.absolute),
                           asked.relative.value_or(usual.relative)};
  }
  expectations.push_back({&result, criterion});
}

}  // namespace warpgauge::detail
