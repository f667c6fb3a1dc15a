#include <warpgauge/launch/kernel.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>

#include <warpgauge/gpu_error.hpp>

#include "launch/capture/capture_policy.hpp"
#include "launch/capture/launch_recorder.hpp"
#include "launch/runtime/chooser.hpp"
#include "launch/support/bounded_map.hpp"

namespace warpgauge {
namespace detail {

/// A warm launch evaluates no expression, allocates nothing, and takes one shared lock.
class Launcher {
 public:
  Launcher(const KernelBuilder& builder, const std::optional<Parameters>& fixed,
           std::optional<Wisdom> wisdom)
      : spec_(make_spec(builder)),
        arguments_read_(arguments_read(*spec_)),
        chooser_(*spec_, fixed, std::move(wisdom)) {
    if (!fixed) capture_.emplace(spec_->key);
  }

  void launch(cudaStream_t stream, const ArgumentList& arguments) {
    const Call call = call_for(arguments);
    const dim3 grid = call->shape.grid;
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
    const KernelVariant& variant = *call->variant;
    const auto queue = [&] { variant.queue(call->shape, arguments, stream); };
    if (capture_ && capture_->active()) {
      if (const auto path = capture_->claim(call->problem, call->tuned)) {
        record_launch(*path, {*spec_, variant.parameters(), arguments, call->problem, stream},
                      queue);
        return;
      }
    }
    queue();
  }

  KernelChoice prepare(const ArgumentList& arguments) { return call_for(arguments)->choice; }

  void capture_next(std::string directory) { capture_->capture_next(std::move(directory)); }

 private:
  /// A launch that has been chosen and checked.
  using Call = std::shared_ptr<const LaunchPlan>;
  /// All that a Call depends on: the device, the signature, the problem size that a callback gave,
  /// and the arguments that expressions read.
  using CallKey = std::array<std::uint64_t, 20>;

  Call call_for(const ArgumentList& arguments) {
    ArgumentView view(arguments.slots, arguments.size);
    process_arguments(*spec_, view);
    int device = 0;
    WARPGAUGE_CHECK(cudaGetDevice(&device));
    const bool asks = static_cast<bool>(spec_->problem_callback);
    const ProblemSize answer = asks ? problem_size(*spec_, view) : ProblemSize{};

    const std::optional<CallKey> key = call_key(device, answer, arguments);
    if (std::optional<Call> known = key ? calls_.find(*key) : std::nullopt)
      return std::move(*known);
    Call call = resolve(device, asks ? answer : problem_size(*spec_, view), arguments);
    if (key) calls_.add(*key, call);
    return call;
  }

  /// Nothing when the arguments do not fit in a key.
  [[nodiscard]] std::optional<CallKey> call_key(int device, const ProblemSize& answer,
                                                const ArgumentList& arguments) const {
    CallKey key{static_cast<std::uint64_t>(device),
                reinterpret_cast<std::uintptr_t>(arguments.types), answer[0], answer[1], answer[2]};
    std::size_t word = 5;
    for (const std::size_t index : arguments_read_) {
      if (word == key.size() || index >= arguments.size) return std::nullopt;
      const ArgumentSlot& slot = arguments.slots[index];
      if (slot.size > sizeof(key[0])) return std::nullopt;
      std::memcpy(&key[word++], slot.bytes, slot.size);
    }
    return key;
  }

  Call resolve(int device, const ProblemSize& problem, const ArgumentList& arguments) {
    const ArgumentView view(arguments.slots, arguments.size);
    // A lock of its own, so that warm launches go on while this one compiles.
    const std::lock_guard lock(chooser_mutex_);
    auto plan = std::make_shared<const LaunchPlan>(chooser_.choose(device, problem, view));
    plan->variant->check_types(arguments);
    return plan;
  }

  std::shared_ptr<const KernelSpec> spec_;
  std::vector<std::size_t> arguments_read_;
  std::optional<CapturePolicy> capture_;
  std::mutex chooser_mutex_;
  Chooser chooser_;
  BoundedMap<CallKey, Call> calls_;
};

void Launchable::launch_list(cudaStream_t stream, const ArgumentList& arguments) const {
  launcher_->launch(stream, arguments);
}

KernelChoice Launchable::prepare_list(const ArgumentList& arguments) const {
  return launcher_->prepare(arguments);
}

}  // namespace detail

Kernel::Kernel(const KernelBuilder& builder, const Parameters& configuration)
    : Launchable(std::make_shared<detail::Launcher>(builder, configuration, std::nullopt)) {}

WisdomKernel::WisdomKernel(const KernelBuilder& builder)
    : Launchable(std::make_shared<detail::Launcher>(builder, std::nullopt, std::nullopt)) {}

WisdomKernel::WisdomKernel(const KernelBuilder& builder, Wisdom wisdom)
    : Launchable(std::make_shared<detail::Launcher>(builder, std::nullopt, std::move(wisdom))) {}

void WisdomKernel::capture_next_launch(std::string directory) const {
  launcher().capture_next(std::move(directory));
}

}  // namespace warpgauge
