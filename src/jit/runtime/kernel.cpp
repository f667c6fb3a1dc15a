#include <warpgauge/launch/kernel.hpp>

#include <map>
#include <mutex>
#include <shared_mutex>

#include <warpgauge/cuda_error.hpp>

#include "jit/runtime/capture_policy.hpp"
#include "jit/runtime/chooser.hpp"
#include "jit/runtime/recording.hpp"

namespace warpgauge {
namespace detail {

/// A warm launch allocates nothing, and takes one shared lock.
class Launcher {
 public:
  Launcher(const KernelBuilder& builder, const std::optional<Parameters>& fixed,
           std::optional<Wisdom> wisdom)
      : spec_(make_spec(builder)), chooser_(*spec_, fixed, std::move(wisdom)) {
    if (!fixed) capture_.emplace(spec_->key);
  }

  struct Ready {
    std::shared_ptr<const LaunchPlan> plan;
    ProblemSize problem;
    Geometry shape;
  };

  Ready prepare(const ArgumentList& arguments) {
    ArgumentView view(arguments.slots, arguments.size);
    process_arguments(*spec_, view);
    const ProblemSize problem = problem_size(*spec_, view);
    std::shared_ptr<const LaunchPlan> plan = plan_for(problem, view);
    const KernelVariant& variant = *plan->variant;
    variant.check_types(arguments);
    const Geometry shape =
        geometry(*spec_, variant.configuration(), problem, view, variant.device().attributes);
    variant.check_fits(shape);
    return {std::move(plan), problem, shape};
  }

  void launch(cudaStream_t stream, const ArgumentList& arguments) {
    const Ready ready = prepare(arguments);
    const dim3 grid = ready.shape.grid;
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
    const KernelVariant& variant = *ready.plan->variant;
    const auto queue = [&] { variant.queue(ready.shape, arguments, stream); };
    if (capture_ && capture_->active()) {
      const WisdomChoice& record = ready.plan->choice.record;
      const bool tuned = record.match == WisdomMatch::same_gpu && record.same_size;
      if (const auto path = capture_->claim(ready.problem, tuned)) {
        record_launch(*path, {*spec_, variant.parameters(), arguments, ready.problem, stream},
                      queue);
        return;
      }
    }
    queue();
  }

  void capture_next(std::string directory) { capture_->capture_next(std::move(directory)); }

 private:
  /// Beyond this many, plans are forgotten and chosen again. Compiled code is kept.
  static constexpr std::size_t kMaxPlans = 4096;
  using PlanKey = std::pair<int, ProblemSize>;

  std::shared_ptr<const LaunchPlan> known_plan(const PlanKey& key) {
    const std::shared_lock lock(plans_mutex_);
    const auto found = plans_.find(key);
    return found == plans_.end() ? nullptr : found->second;
  }

  std::shared_ptr<const LaunchPlan> plan_for(const ProblemSize& problem, const ArgumentView& view) {
    PlanKey key{0, problem};
    WARPGAUGE_CHECK(cudaGetDevice(&key.first));
    if (auto plan = known_plan(key)) return plan;

    // A lock of its own, so that warm launches go on while this one compiles.
    const std::lock_guard choosing(chooser_mutex_);
    if (auto plan = known_plan(key)) return plan;
    auto plan = std::make_shared<const LaunchPlan>(chooser_.choose(key.first, problem, view));
    const std::lock_guard lock(plans_mutex_);
    if (plans_.size() >= kMaxPlans) plans_.clear();
    return plans_[key] = std::move(plan);
  }

  std::shared_ptr<const KernelSpec> spec_;
  std::optional<CapturePolicy> capture_;
  std::mutex chooser_mutex_;
  Chooser chooser_;
  std::shared_mutex plans_mutex_;
  std::map<PlanKey, std::shared_ptr<const LaunchPlan>> plans_;
};

void Launchable::launch_list(cudaStream_t stream, const ArgumentList& arguments) const {
  launcher_->launch(stream, arguments);
}

KernelChoice Launchable::prepare_list(const ArgumentList& arguments) const {
  return launcher_->prepare(arguments).plan->choice;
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
