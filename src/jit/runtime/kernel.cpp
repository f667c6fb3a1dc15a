#include <warpgauge/launch/kernel.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>

#include <warpgauge/cuda_error.hpp>

#include "jit/runtime/bounded_map.hpp"
#include "jit/runtime/capture_policy.hpp"
#include "jit/runtime/chooser.hpp"
#include "jit/runtime/recording.hpp"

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
    const int device = begin(arguments);
    const std::optional<CallKey> key = call_key(device, arguments);
    std::optional<Call> call = key ? calls_.find(*key) : std::nullopt;
    if (!call) {
      call = resolve(device, arguments).first;
      if (key) calls_.add(*key, *call);
    }

    const dim3 grid = call->shape.grid;
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
    const auto queue = [&] { call->variant->queue(call->shape, arguments, stream); };
    if (capture_ && capture_->active()) {
      if (const auto path = capture_->claim(call->problem, call->tuned)) {
        const auto& parameters = call->variant->parameters();
        record_launch(*path, {*spec_, parameters, arguments, call->problem, stream}, queue);
        return;
      }
    }
    queue();
  }

  KernelChoice prepare(const ArgumentList& arguments) {
    return resolve(begin(arguments), arguments).second->choice;
  }

  void capture_next(std::string directory) { capture_->capture_next(std::move(directory)); }

 private:
  /// A launch that has been chosen and checked.
  struct Call {
    const KernelVariant* variant;
    ProblemSize problem;
    Geometry shape;
    bool tuned;  // for this very GPU and problem size
  };
  /// All that a Call depends on: the device, the signature, and the arguments that expressions
  /// read.
  using CallKey = std::array<std::uint64_t, 10>;
  using PlanKey = std::pair<int, ProblemSize>;
  using SharedPlan = std::shared_ptr<const LaunchPlan>;

  /// Runs the argument processors, and returns the current device.
  [[nodiscard]] int begin(const ArgumentList& arguments) const {
    ArgumentView view(arguments.slots, arguments.size);
    process_arguments(*spec_, view);
    int device = 0;
    WARPGAUGE_CHECK(cudaGetDevice(&device));
    return device;
  }

  /// Nothing when a callback decides, or the arguments do not fit in a key.
  [[nodiscard]] std::optional<CallKey> call_key(int device, const ArgumentList& arguments) const {
    if (!arguments_read_) return std::nullopt;
    CallKey key{static_cast<std::uint64_t>(device),
                reinterpret_cast<std::uintptr_t>(arguments.types)};
    std::size_t word = 2;
    for (const std::size_t index : *arguments_read_) {
      if (word == key.size() || index >= arguments.size) return std::nullopt;
      const ArgumentSlot& slot = arguments.slots[index];
      if (slot.size > sizeof(key[0])) return std::nullopt;
      std::memcpy(&key[word++], slot.bytes, slot.size);
    }
    return key;
  }

  std::pair<Call, SharedPlan> resolve(int device, const ArgumentList& arguments) {
    const ArgumentView view(arguments.slots, arguments.size);
    const ProblemSize problem = problem_size(*spec_, view);
    SharedPlan plan = plan_for({device, problem}, view);
    const KernelVariant& variant = *plan->variant;
    variant.check_types(arguments);
    const Geometry shape =
        geometry(*spec_, variant.configuration(), problem, view, variant.device().attributes);
    variant.check_fits(shape);
    const WisdomChoice& record = plan->choice.record;
    const bool tuned = record.match == WisdomMatch::same_gpu && record.same_size;
    return {Call{&variant, problem, shape, tuned}, std::move(plan)};
  }

  SharedPlan plan_for(const PlanKey& key, const ArgumentView& view) {
    if (std::optional<SharedPlan> known = plans_.find(key)) return std::move(*known);
    // A lock of its own, so that warm launches go on while this one compiles.
    const std::lock_guard lock(chooser_mutex_);
    auto plan = std::make_shared<const LaunchPlan>(chooser_.choose(key.first, key.second, view));
    plans_.add(key, plan);
    return plan;
  }

  std::shared_ptr<const KernelSpec> spec_;
  std::optional<std::vector<std::size_t>> arguments_read_;
  std::optional<CapturePolicy> capture_;
  std::mutex chooser_mutex_;
  Chooser chooser_;
  BoundedMap<PlanKey, SharedPlan> plans_;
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
