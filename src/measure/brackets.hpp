// The two timers. Each queues a round's samples with a bracket round the work and another round an
// empty launch, and later reads how long the brackets were.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>

#include <warpgauge/work.hpp>

#include "measure/sampling.hpp"

namespace warpgauge::detail {

/// Queues untimed work on the given stream.
using Step = std::function<void(gpu::Stream)>;

/// A round is: begin, shift_phase, then (before, work, after) for each sample, then end.
struct RoundScript {
  /// It ends on the edge of a tick.
  Step begin;
  Step shift_phase;
  Step before;
  const Work& work;
  Step after;
  Step end;
  std::size_t samples;
};

class Brackets {
 public:
  virtual ~Brackets() = default;

  /// Queues `step` once, untimed, and lets it take memory for the stream that a script is given.
  virtual void rehearse(const Step& step) = 0;
  /// Does what must not be done against a held stream. With `same_as_last`, the script would queue
  /// exactly what the last one did.
  virtual void prepare(const RoundScript& script, bool same_as_last) = 0;
  /// Queues the round on the timed stream. `go_on` is called between samples, and ends the round
  /// early by returning false.
  virtual void queue(const RoundScript& script, const std::function<bool()>& go_on) = 0;
  /// Adds the samples and the time to queue one, once the stream is idle.
  virtual void read(Round& round, std::size_t samples) const = 0;
};

/// The graph timer cannot time this work, for the reason given. Events can.
struct NotCapturable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Events on the timed stream.
std::unique_ptr<Brackets> make_event_brackets();
/// Kernels that store the GPU's timer, inside one CUDA graph. prepare() throws NotCapturable.
std::unique_ptr<Brackets> make_graph_brackets();

}  // namespace warpgauge::detail
