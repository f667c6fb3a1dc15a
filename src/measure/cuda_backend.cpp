#include <fmt/format.h>

#include <new>

#include "common/block_axes.hpp"
#include "common/errors.hpp"
#include "measure/backend.hpp"
#include "measure/trial.hpp"

namespace warpgauge::detail {
namespace {

// Errors of a launch that another GPU, or another build, might accept.
bool means_cannot_launch(cudaError_t code, const Configuration& configuration,
                         const cudaDeviceProp& device) {
  if (code == cudaErrorInvalidValue) {
    // CUDA 13 reports an oversized block so, but most invalid values are mistakes.
    std::int64_t threads = 1;
    for (const std::string& axis : block_axes(configuration.tuning)) {
      const Value* value = configuration.tuning.find(axis);
      const auto* extent = value ? std::get_if<std::int64_t>(&value->variant()) : nullptr;
      if (extent != nullptr) threads *= std::min<std::int64_t>(*extent, 1 << 15);
    }
    return threads > device.maxThreadsPerBlock;
  }
  return code == cudaErrorInvalidConfiguration || code == cudaErrorLaunchOutOfResources ||
         code == cudaErrorCooperativeLaunchTooLarge || code == cudaErrorNoKernelImageForDevice;
}

class CudaBackend : public Backend {
 public:
  DeviceInfo identify(int device) override {
    index_ = device;
    device_ = query_device(device);
    return device_;
  }

  void open() override {
    try {
      WARPGAUGE_CHECK(cudaSetDevice(index_));
      timer_.emplace(device_);
      verifier_.emplace();
    } catch (const std::runtime_error& error) {
      throw NoGpuError(fmt::format("{} cannot be used: {}", device_.properties.name, error.what()));
    }
  }

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const PauseTimeout& pause_timeout) override {
    if (workload_ != configuration.workload_name()) store_.clear();
    workload_ = configuration.workload_name();
    const bool reused = !store_.empty();
    Outcome outcome = attempt(configuration, settings, pause_timeout);
    if (reused && outcome.verification == Verification::failed && !outcome.fatal) {
      // An earlier configuration may have damaged an input, or the reference may depend on a tuning
      // axis. If fresh ones are the same, neither happened, and passing now would be a race's luck.
      pause_timeout(true);
      const std::size_t stale = store_.fingerprint();
      store_.clear();
      pause_timeout(false);
      Outcome fresh = attempt(configuration, settings, pause_timeout);
      if (fresh.fatal || store_.fingerprint() != stale) outcome = std::move(fresh);
    }
    if (outcome.status == Status::failed) store_.clear();
    return outcome;
  }

 private:
  Outcome attempt(const Configuration& configuration, const RunSettings& settings,
                  const PauseTimeout& pause_timeout) {
    Outcome outcome;
    const auto end_as = [&](Status status, std::string message) {
      outcome.status = status;
      outcome.message = std::move(message);
    };
    try {
      CaseState state{configuration.parameters(), device_.properties, store_, pause_timeout,
                      outcome};
      Case described(state);
      configuration.definition->bodies.at(configuration.variant)(described);
      run_trial(state, settings, *timer_, *verifier_);
      std::size_t free = 0;
      std::size_t total = 0;
      WARPGAUGE_CHECK(cudaMemGetInfo(&free, &total));
      outcome.device_memory_bytes = total - free;
      return outcome;
    } catch (const Skip& skip) {
      end_as(Status::skipped, skip.what());
    } catch (const WrongOutput& wrong) {
      end_as(Status::failed, wrong.what());
      outcome.verification = Verification::failed;
    } catch (const CudaError& error) {
      if (error.code() == cudaErrorMemoryAllocation) {
        end_as(Status::skipped, fmt::format("does not fit in GPU memory: {}", error.what()));
      } else if (means_cannot_launch(error.code(), configuration, device_.properties)) {
        end_as(Status::skipped, fmt::format("cannot launch: {}", error.what()));
      } else {
        end_as(Status::failed, error.what());
      }
    } catch (const std::bad_alloc& error) {
      end_as(Status::skipped, fmt::format("does not fit in memory: {}", error.what()));
    } catch (const std::exception& error) {
      end_as(Status::failed, error.what());
    } catch (...) {
      end_as(Status::failed, "the benchmark threw something that is not a std::exception");
    }
    recover(outcome);
    return outcome;
  }

  static void recover(Outcome& outcome) {
    const cudaError_t status = cudaDeviceSynchronize();
    static_cast<void>(cudaGetLastError());  // clears the error that the outcome reports
    outcome.fatal = status != cudaSuccess;
    if (outcome.fatal && outcome.status == Status::skipped) {
      outcome.status = Status::failed;
      outcome.message = CudaError(status, "the benchmark").what();
    }
  }

  int index_ = 0;
  DeviceInfo device_;
  std::optional<RoundTimer> timer_;
  std::optional<Verifier> verifier_;
  std::string workload_;
  WorkloadStore store_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() {
  return std::make_unique<CudaBackend>();
}

}  // namespace warpgauge::detail
