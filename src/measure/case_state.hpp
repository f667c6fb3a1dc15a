// What a benchmark's body declared through its Case.
#pragma once

#include <optional>
#include <vector>

#include "measure/backend.hpp"
#include "measure/inputs.hpp"
#include "measure/tolerance.hpp"
#include "measure/workload_store.hpp"

namespace warpgauge::detail {

struct Expectation {
  const Storage* result;
  Criterion criterion;
  /// The reference was made from other input values, which may give NaN, or nothing but zeros.
  bool of_other_inputs = false;
  /// Makes the reference for whatever the inputs hold, where the benchmark can.
  std::function<void(void* reference, gpu::Stream)> remake{};
};

/// Watches memory that the harness does not own during the first checked launch.
struct MemoryWatch {
  std::function<void()> begin = [] {};
  /// Describes a write outside the arrays, or gives nothing.
  std::function<std::string()> end = [] { return std::string(); };
};

struct CaseState {
  Parameters parameters;
  const gpu::DeviceProperties& device;
  WorkloadStore& store;
  const RunSettings& settings;
  const Listener& listener;
  /// For checksums and the like.
  Scratch& sums;
  Outcome& outcome;

  std::string run_name{};
  /// What must outlive the members below, and end with the configuration.
  std::vector<std::shared_ptr<void>> owned{};
  std::vector<Storage*> buffers{};
  std::vector<Input> inputs{};
  /// Inputs too. Integers are not, since they mostly say how the work is divided.
  std::vector<double> real_arguments{};
  MemoryWatch memory_watch{};
  /// What the work takes from a framework's allocator, which CUDA does not see.
  std::optional<Costs> pooled_memory{};
  /// Steps that wrap the user's code add the time of that alone.
  std::optional<double> own_host_seconds{};
  /// Memory that the harness has lent to another allocator, and that moves like the buffers.
  std::function<std::vector<Region*>()> lent_regions = [] { return std::vector<Region*>(); };
  std::size_t kept_objects = 0;
  std::vector<Work> steps{};
  /// Some step is not a plain launch, so it might use any stream.
  bool has_callable = false;
  /// The work takes memory when it first sees a stream, which it could not do during a capture.
  bool sets_up_each_stream = false;
  /// Some launch may ask for lines that persist in L2.
  bool may_persist = false;
  std::vector<Work> resets{};
  std::vector<Expectation> expectations{};
  std::optional<double> declared_bytes{};
  /// References are not made, since nothing will be compared with them.
  bool unchecked = false;
  /// An earlier process made some reference.
  bool has_shelved_reference = false;
  /// A captured output may hold NaN where the kernel writes nothing.
  bool nan_equals_nan = false;
  /// The work has had a launch that was not checked.
  bool launched = false;
  /// The first launch that was checked was right.
  bool was_right = false;
  /// The store holds something that the next configuration must not inherit.
  bool store_spoiled = false;

  /// Says what a failure may be blamed on from now on.
  void doubt(Doubt doubt) const;
  /// Each text is kept once.
  void warn(const std::string& text) const;
  /// Queues what comes before every launch of the work.
  void queue_reset(gpu::Stream stream) const;
  void queue_work(gpu::Stream stream) const;
  /// Queues the work, and returns how long the host took.
  double time_queueing_us(gpu::Stream stream);
  /// Whether some expect() checks its memory.
  [[nodiscard]] bool is_checked(const Storage& buffer) const;
  /// Counts the buffers that have contents among the inputs. Call it once they have their names.
  void add_buffers_to_inputs();
  /// All the memory that may move between rounds.
  [[nodiscard]] std::vector<Region*> regions() const;
  /// Records the facts of the first kernel that is described. Throws Skip if it cannot launch.
  void describe_launch(const void* kernel, const gpu::KernelAttributes& attributes,
                       const Shape& shape) const;
  /// Makes the result's reference, unless an earlier configuration did.
  void expect(Storage& result, const Source& source, const AskedCheck& asked);
};

}  // namespace warpgauge::detail
