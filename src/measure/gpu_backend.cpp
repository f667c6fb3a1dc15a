#include <fmt/format.h>

#include <new>
#include <utility>

#include "common/block_axes.hpp"
#include "common/errors.hpp"
#include "device/platform.hpp"
#include "measure/backend.hpp"
#include "measure/trial.hpp"

namespace warpgauge::detail {
namespace {

bool cannot_launch(gpu::Error code, const Configuration& configuration,
                   const gpu::DeviceProperties& device) {
  if (code == gpu::kInvalidValue) {
    // CUDA 13 and HIP 6 report an oversized block so, but most invalid values are mistakes.
    std::int64_t threads = 1;
    for (const std::string& axis : block_axes(configuration.tuning)) {
      const Value* value = configuration.tuning.find(axis);
      const auto* extent = value ? std::get_if<std::int64_t>(&value->variant()) : nullptr;
      if (extent != nullptr) threads *= std::min<std::int64_t>(*extent, 1 << 15);
    }
    return threads > device.maxThreadsPerBlock;
  }
  return means_cannot_launch(code);
}

std::string how_to_build(const DeviceInfo& device) {
  return fmt::format("this program has no kernel image for the {}: configure it with {}",
                     device.properties.name, options_to_build_for(device.architecture));
}

/// An outcome, and what a second attempt might do better.
struct Attempt {
  Outcome outcome;
  bool out_of_memory = false;
  /// The first launch that was checked was wrong.
  bool never_right = false;
  bool had_shelved_reference = false;
};

class GpuBackend : public Backend {
 public:
  DeviceInfo identify(int device) override {
    index_ = device;
    device_ = query_device(device);
    return device_;
  }

  void open() override {
    try {
      store_.emplace(index_, device_.properties.totalGlobalMem);
      select_device(index_);
      rig_.emplace(device_);
    } catch (const CudaError& error) {
      if (means_wrong_build(error.code())) throw WrongBuild(how_to_build(device_));
      if (!means_no_gpu(error.code())) throw;
      throw NoGpuError(fmt::format("{} cannot be used: {}", device_.properties.name, error.what()));
    }
  }

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const Listener& listener) override {
    if (settings.watch_graphs && rig_->carry_over.graphs_slowed(rig_->timer, settings.timer)) {
      Outcome untried;
      untried.needs_fresh_process = true;
      return untried;
    }
    if (workload_ != configuration.workload_name()) {
      const Phase phase("pages");
      store_->clear();
      store_->placement().shift();
    }
    if (std::exchange(spoiled_, false)) store_->clear();
    workload_ = configuration.workload_name();
    if (!settings.plain_buffers && !std::exchange(shifted_globals_, true)) {
      const Phase phase("pages");
      store_->placement().shift_globals();
    }
    store_->allow_moving(!settings.plain_buffers);
    const bool reused = !store_->empty();
    Attempt last = attempt_within_memory(configuration, settings, listener);
    if ((reused || last.had_shelved_reference) && last.never_right && !last.outcome.fatal) {
      // An earlier configuration may have damaged an input, or the reference may depend on a tuning
      // axis or on the process. If fresh ones are the same, neither happened, and passing now would
      // be a race's luck.
      listener.pause_timeout(true);
      const std::size_t stale = store_->fingerprint();
      store_->clear();
      listener.pause_timeout(false);
      RunSettings thorough = settings;
      thorough.check_thoroughly = true;
      thorough.shelf.clear();
      Attempt fresh = attempt_within_memory(configuration, thorough, listener);
      if (fresh.outcome.fatal || store_->fingerprint() != stale) last = std::move(fresh);
    }
    const Outcome& outcome = last.outcome;
    if (!outcome.fatal && (outcome.status == Status::failed || outcome.doubt != Doubt::none))
      store_->clear();
    return std::move(last.outcome);
  }

 private:
  /// Gives up the memory that varies the placement, if it is in the way.
  Attempt attempt_within_memory(const Configuration& configuration, const RunSettings& settings,
                                const Listener& listener) {
    Attempt first = attempt(configuration, settings, listener);
    if (first.outcome.fatal || !first.out_of_memory || store_->placement().economizing())
      return first;
    store_->clear();
    store_->placement().economize();
    return attempt(configuration, settings, listener);
  }

  Attempt attempt(const Configuration& configuration, const RunSettings& settings,
                  const Listener& listener) {
    Attempt result;
    Outcome& outcome = result.outcome;
    CaseState state{configuration.parameters(),
                    device_.properties,
                    *store_,
                    settings,
                    listener,
                    rig_->sums,
                    outcome,
                    configuration.run_name()};
    try {
      run_trial(configuration.definition->bodies.at(configuration.variant), state, *rig_);
      outcome.device_memory_bytes =
          device_.properties.totalGlobalMem - free_device_bytes() - store_->spare_bytes();
      for (const Region* region : state.lent_regions())
        outcome.device_memory_bytes -= region->spare_bytes();
    } catch (...) {
      explain_exception(configuration, result);
      recover(outcome);
    }
    result.never_right = outcome.verification == Verification::failed && !state.was_right;
    result.had_shelved_reference = state.has_shelved_reference;
    if (outcome.doubt != Doubt::none) listener.doubt(Doubt::none);
    if (outcome.fatal) return result;
    // A setting that once() made must be made again for the next configuration.
    const bool had_settings = rig_->carry_over.reset_persisting_l2(state.may_persist);
    spoiled_ = spoiled_ || had_settings || state.store_spoiled;
    return result;
  }

  /// Call it while an exception is being handled.
  void explain_exception(const Configuration& configuration, Attempt& result) const {
    const auto end_as = [&](Status status, std::string message) {
      result.outcome.status = status;
      result.outcome.message = std::move(message);
    };
    try {
      throw;
    } catch (const Skip& skip) {
      end_as(Status::skipped, skip.what());
      result.out_of_memory = dynamic_cast<const NoRoom*>(&skip) != nullptr;
    } catch (const NotCapturable& obstacle) {
      end_as(Status::failed, obstacle.what());
      result.outcome.doubt = Doubt::graph_timer;
    } catch (const WrongOutput& wrong) {
      end_as(Status::failed, wrong.what());
      result.outcome.verification = Verification::failed;
      result.outcome.doubt = Doubt::none;
    } catch (const CudaError& error) {
      result.out_of_memory = error.code() == gpu::kOutOfMemory;
      if (result.out_of_memory) {
        end_as(Status::skipped, fmt::format("does not fit in GPU memory: {}", error.what()));
      } else if (cannot_launch(error.code(), configuration, device_.properties)) {
        end_as(Status::skipped, fmt::format("cannot launch: {}", error.what()));
      } else {
        end_as(Status::failed,
               means_wrong_build(error.code()) ? how_to_build(device_) : error.what());
      }
    } catch (const std::bad_alloc& error) {
      end_as(Status::skipped, fmt::format("does not fit in memory: {}", error.what()));
      result.out_of_memory = true;  // Thrust reports the card's memory so
    } catch (const std::exception& error) {
      end_as(Status::failed, error.what());
    } catch (...) {
      end_as(Status::failed, "the benchmark threw something that is not a std::exception");
    }
  }

  static void recover(Outcome& outcome) {
    const gpu::Error status = recover_device();
    outcome.fatal = status != gpu::kSuccess;
    if (outcome.fatal && outcome.status == Status::skipped) {
      outcome.status = Status::failed;
      outcome.message = CudaError(status, "the benchmark").what();
    }
  }

  int index_ = 0;
  DeviceInfo device_;
  std::optional<Rig> rig_;
  std::string workload_;
  std::optional<WorkloadStore> store_;
  /// The store holds something that the next configuration must not inherit.
  bool spoiled_ = false;
  bool shifted_globals_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend() {
  return std::make_unique<GpuBackend>();
}

}  // namespace warpgauge::detail
