#include <vector>

#include "common/stopwatch.hpp"
#include "device/cuda/capture.hpp"
#include "device/timing_kernels.hpp"
#include "measure/brackets.hpp"

namespace warpgauge::detail {
namespace {

/// The GPU's timer in nanoseconds. The first stamp only brings the stamp kernel's code and its line
/// of memory back after a flush.
struct Stamps {
  std::uint64_t unused;
  std::uint64_t before_control;
  std::uint64_t before_work;
  std::uint64_t after_work;
};

void or_not_capturable(const std::function<void()>& make_graph) {
  try {
    make_graph();
  } catch (const NotCapturable&) {
    throw;
  } catch (const std::exception& error) {
    throw NotCapturable(std::string("it cannot be captured in a graph: ") + error.what());
  }
}

// A graph would make the copy long after the work has returned, and has reused or freed the memory.
GraphExec instantiate_if_faithful(const Graph& captured) {
  if (copies_host_memory(captured)) throw NotCapturable("it copies to or from the host");
  return instantiate(captured);
}

class GraphBrackets : public Brackets {
 public:
  GraphBrackets() { queue_stamp(&stamps()->unused, timed_stream()); }

  // In a graph, since launching on the stream would count towards CarryOver::graphs_slowed().
  void rehearse(const Step& step) override {
    graph_.reset();
    or_not_capturable([&] {
      StreamCapture capture(stream_.get(), cudaStreamCaptureModeRelaxed);
      step(stream_.get());
      graph_ = instantiate_if_faithful(capture.finish());
    });
    queue_graph(graph_, timed_stream());
  }

  void prepare(const RoundScript& script, bool same_as_last) override {
    if (same_as_last && graph_) return;
    graph_.reset();
    // What the benchmark set on the stream that it was given, such as an L2 access policy.
    copy_stream_settings(stream_.get(), timed_stream());
    const std::uint64_t first_launch = launch_number();
    or_not_capturable([&] {
      const Graph captured = capture(script);
      if (launch_number() != first_launch + 1) {
        throw NotCapturable("it launches on a stream other than the given one");
      }
      may_persist_ = may_persist(captured);
      graph_ = instantiate_if_faithful(captured);
    });
  }

  void queue(const RoundScript& /*script*/, const std::function<bool()>& /*go_on*/) override {
    queue_graph(graph_, timed_stream());
  }

  void read(Round& round, std::size_t samples) const override {
    std::vector<Stamps> read(samples);
    copy_to_host(read.data(), stamps(), samples * sizeof(Stamps));
    for (const Stamps& each : read) {
      round.control_us.push_back(1e-3 *
                                 static_cast<double>(each.before_work - each.before_control));
      round.gross_us.push_back(1e-3 * static_cast<double>(each.after_work - each.before_work));
    }
    round.may_persist = may_persist_;
    round.queue_us = 1e6 * queue_seconds_ / static_cast<double>(samples);
  }

 private:
  [[nodiscard]] Stamps* stamps() const { return static_cast<Stamps*>(stamps_.get()); }

  [[nodiscard]] std::uint64_t launch_number() const {
    auto* number = static_cast<std::uint64_t*>(launch_number_.get());
    queue_launch_number(number, timed_stream());
    wait_for(timed_stream(), "the launch count");
    return *number;
  }

  Graph capture(const RoundScript& script) {
    gpu::Stream stream = stream_.get();
    StreamCapture capture(stream);
    queue_seconds_ = 0;
    script.begin(stream);
    script.shift_phase(stream);
    for (std::size_t i = 0; i < script.samples; ++i) {
      Stamps& own = stamps()[i];
      script.before(stream);
      for (std::uint64_t* stamp : {&own.unused, &own.before_control, &own.before_work}) {
        queue_empty(stream);
        queue_stamp(stamp, stream);
      }
      const std::size_t nodes = capture.nodes();
      const Stopwatch stopwatch;
      script.work(stream);
      queue_seconds_ += stopwatch.seconds();
      if (capture.nodes() == nodes) throw NotCapturable("it queues nothing on the given stream");
      queue_stamp(&own.after_work, stream);
      script.after(stream);
    }
    script.end(stream);
    return capture.finish();
  }

  /// A blocking stream, so that CUDA refuses any use of the default stream during the capture.
  Stream stream_ = make_stream(true);
  DeviceMemory stamps_ = allocate_device(kMostRoundSamples * sizeof(Stamps));
  PinnedMemory launch_number_ = allocate_pinned(sizeof(std::uint64_t));
  GraphExec graph_;
  bool may_persist_ = false;
  double queue_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Brackets> make_graph_brackets() {
  return std::make_unique<GraphBrackets>();
}

}  // namespace warpgauge::detail
