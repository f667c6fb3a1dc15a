// Kernels that compile when they are first launched.
#pragma once

#include <driver_types.h>

#include <memory>
#include <string>

#include <warpgauge/launch/arguments.hpp>
#include <warpgauge/launch/builder.hpp>
#include <warpgauge/launch/compile_error.hpp>
#include <warpgauge/launch/wisdom.hpp>
#include <warpgauge/parameters.hpp>

namespace warpgauge {

enum class ChosenBy { caller, wisdom, defaults, occupancy };

struct KernelChoice {
  /// Every tunable, in declared order.
  Parameters configuration;
  ChosenBy chosen_by = ChosenBy::defaults;
  /// One sentence, for a log.
  std::string reason;
  /// The record, when wisdom chose.
  WisdomChoice record;
};

namespace detail {

class Launcher;

/// What Kernel and WisdomKernel have in common. Copies share one state, and every member is
/// thread-safe.
class Launchable {
 public:
  /// Queues the kernel on the current device; an empty grid queues nothing. Throws CompileError,
  /// CudaError, and std::invalid_argument for arguments that the kernel does not take.
  template <typename... Arguments>
  void launch(cudaStream_t stream, Arguments... arguments) const {
    launch_list(stream, ArgumentPack<Arguments...>(arguments...).list());
  }
  /// The same, on the legacy default stream.
  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    launch(nullptr, arguments...);
  }

  /// Does all that a launch with these arguments would, except launch, and says what it chose.
  template <typename... Arguments>
  KernelChoice prepare(Arguments... arguments) const {
    return prepare_list(ArgumentPack<Arguments...>(arguments...).list());
  }

 protected:
  explicit Launchable(std::shared_ptr<Launcher> launcher) : launcher_(std::move(launcher)) {}

  [[nodiscard]] Launcher& launcher() const { return *launcher_; }

 private:
  void launch_list(cudaStream_t stream, const ArgumentList& arguments) const;
  [[nodiscard]] KernelChoice prepare_list(const ArgumentList& arguments) const;

  std::shared_ptr<Launcher> launcher_;
};

}  // namespace detail

/// Always launches one configuration. Constructing it needs no GPU.
class Kernel : public detail::Launchable {
 public:
  /// Tunables that are left out take their defaults. An unknown name throws std::invalid_argument.
  explicit Kernel(const KernelBuilder& builder, const Parameters& configuration = {});
};

/// Chooses a configuration for each device and problem size: from wisdom, else the declared
/// defaults, else by occupancy. Constructing it needs no GPU, and reads the capture variables.
class WisdomKernel : public detail::Launchable {
 public:
  /// Loads the wisdom for the builder's tuning key when it first needs it.
  explicit WisdomKernel(const KernelBuilder& builder);
  WisdomKernel(const KernelBuilder& builder, Wisdom wisdom);

  /// Captures the next launch, whatever the variables and the wisdom say. An empty `directory`
  /// means the usual one.
  void capture_next_launch(std::string directory = {}) const;
};

}  // namespace warpgauge
