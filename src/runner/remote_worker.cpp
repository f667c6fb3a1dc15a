// Both ends of the conversation with a worker process. The supervisor asks for one configuration
// at a time, so a request without an answer names the one that crashed.

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "common/errors.hpp"
#include "measure/shelf.hpp"
#include "results/descriptions.hpp"
#include "runner/child.hpp"
#include "runner/interpreter.hpp"
#include "runner/worker.hpp"
#include "sweep/registry.hpp"

namespace warpgauge::detail {
namespace {

Json request_for(const Configuration& configuration, const RunSettings& settings) {
  const auto& definitions = registry();
  const auto found = std::find_if(definitions.begin(), definitions.end(), [&](const Definition& d) {
    return &d == configuration.definition;
  });
  return {{"definition", found - definitions.begin()},
          {"variant", configuration.variant},
          {"workload", parameters_json(configuration.workload)},
          {"tuning", parameters_json(configuration.tuning)},
          {"cache", settings.cache},
          {"graph_timer", settings.timer == Timer::graph},
          {"watch_graphs", settings.watch_graphs},
          {"sustained_seconds", settings.sustained_seconds},
          {"plain_buffers", settings.plain_buffers},
          {"known_right", settings.known_right},
          {"shelf", own_shelf()},
          {"other_inputs", settings.other_inputs},
          {"trace", settings.trace},
          {"find_stray_work", settings.find_stray_work},
          {"time_by_trace", settings.time_by_trace},
          {"min_seconds", settings.limits.min_seconds},
          {"min_samples", settings.limits.min_samples},
          {"hopeless_us", settings.limits.hopeless_us},
          {"dry_run", settings.limits.dry_run},
          {"min_warm_up_seconds", settings.min_warm_up_seconds}};
}

Json answer(Worker& worker, const Json& request) {
  const Configuration configuration{&registry().at(request["definition"].get<std::size_t>()),
                                    request["variant"].get<std::size_t>(),
                                    parameters_from(request["workload"]),
                                    parameters_from(request["tuning"])};
  RunSettings settings;
  request["cache"].get_to(settings.cache);
  settings.timer = request["graph_timer"].get<bool>() ? Timer::graph : Timer::events;
  request["watch_graphs"].get_to(settings.watch_graphs);
  request["sustained_seconds"].get_to(settings.sustained_seconds);
  request["plain_buffers"].get_to(settings.plain_buffers);
  request["known_right"].get_to(settings.known_right);
  request["shelf"].get_to(settings.shelf);
  request["other_inputs"].get_to(settings.other_inputs);
  request["trace"].get_to(settings.trace);
  request["find_stray_work"].get_to(settings.find_stray_work);
  request["time_by_trace"].get_to(settings.time_by_trace);
  request["min_seconds"].get_to(settings.limits.min_seconds);
  request["min_samples"].get_to(settings.limits.min_samples);
  request["hopeless_us"].get_to(settings.limits.hopeless_us);
  request["dry_run"].get_to(settings.limits.dry_run);
  request["min_warm_up_seconds"].get_to(settings.min_warm_up_seconds);
  Json row = reply_json(worker.measure(configuration, settings));
  return {{"row", std::move(row)}, {"usable", worker.usable()}};
}

class RemoteWorker : public Worker {
 public:
  explicit RemoteWorker(int device) : device_(device) {
    child_.channel().send({{"device", device}});
  }
  RemoteWorker(const RemoteWorker&) = delete;
  RemoteWorker& operator=(const RemoteWorker&) = delete;
  ~RemoteWorker() override {
    if (idle_) child_.finish();
  }

  Json start(const std::function<void()>& on_wait) override {
    constexpr double kStartSeconds = 300;
    double seconds_left = kStartSeconds;
    child_.channel().send({{"open", true}});
    std::optional<Json> reply = child_.channel().receive(seconds_left);
    if (reply && reply->contains("waiting")) {
      on_wait();
      reply = child_.channel().receive();
    }
    if (!reply && seconds_left <= 0) {
      throw std::runtime_error(
          fmt::format("{} did not start within {} s", gpu::kPlatform, kStartSeconds));
    }
    if (!reply) throw std::runtime_error("a worker " + child_.finish() + " while it started");
    if (reply->contains("no_gpu")) throw NoGpuError(reply->value("no_gpu", ""));
    if (reply->contains("error")) throw std::runtime_error(reply->value("error", ""));
    if (reply->contains("usage")) throw UsageError(reply->value("usage", ""));
    process_id_ = reply->value("process_id", "");
    idle_ = true;
    return (*reply)["device"];
  }

  Row measure(const Configuration& configuration, const RunSettings& settings) override {
    idle_ = false;
    child_.channel().send(request_for(configuration, settings));
    double seconds_left =
        timeout_seconds_ + settings.limits.min_seconds + settings.min_warm_up_seconds;
    Doubt doubt = Doubt::none;
    for (bool paused = false;;) {
      const std::optional<Json> reply =
          paused ? child_.channel().receive() : child_.channel().receive(seconds_left);
      if (!reply) return lose_child(!paused && seconds_left <= 0, doubt);
      if (reply->contains("row")) {
        idle_ = reply->value("usable", false);
        return row_from((*reply)["row"]);
      }
      paused = reply->value("paused", paused);
      doubt = reply->value("doubt", doubt);
    }
  }

  [[nodiscard]] bool usable() const override { return idle_; }
  [[nodiscard]] int device() const { return device_; }
  void set_timeout(double seconds) { timeout_seconds_ = seconds; }

 private:
  Row lose_child(bool timed_out, Doubt doubt) {
    if (timed_out) child_.kill();
    Row row = unmeasured_row(
        Status::failed,
        timed_out ? fmt::format("timed out after {} s (see --timeout)", timeout_seconds_)
                  : "crashed: the worker " + child_.finish(),
        process_id_);
    row.timed_out = timed_out;
    row.doubt = doubt;
    // Healthy code does this: it meets a CUDA error in the capture, and exits as on any other.
    if (doubt == Doubt::graph_timer) {
      row.message = fmt::format("it cannot be captured in a graph, and {} if that is tried",
                                timed_out ? "hangs" : "ends its process");
    }
    return row;
  }

  int device_;
  double timeout_seconds_ = 0;
  Child child_;
  std::string process_id_;
  bool idle_ = false;
};

/// It outlives a run, for a gate's next request.
std::unique_ptr<RemoteWorker> spare;

}  // namespace

std::unique_ptr<Worker> make_remote_worker(int device, double timeout_seconds) {
  std::unique_ptr<RemoteWorker> worker = std::move(spare);
  if (!worker || worker->device() != device) worker = std::make_unique<RemoteWorker>(device);
  worker->set_timeout(timeout_seconds);
  return worker;
}

void start_spare_worker(int device) {
  // A script that cannot be forked uses the card before it calls main().
  if (interpreter() && !interpreter()->fork_child) return;
  if (!spare) spare = std::make_unique<RemoteWorker>(device);
}

void end_spare_worker() {
  spare.reset();
}

void serve_measurements(Channel& channel, const Json& first, std::unique_ptr<Backend> backend) {
  // What a benchmark prints must not land in the supervisor's JSON.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::unique_ptr<Worker> worker;
  try {
    worker = make_local_worker(first["device"].get<int>(), std::move(backend),
                               {[&](bool paused) { channel.send({{"paused", paused}}); },
                                [&](Doubt doubt) { channel.send({{"doubt", doubt}}); }});
    if (!channel.receive()) return;
    Json device = worker->start([&] { channel.send({{"waiting", true}}); });
    channel.send({{"device", std::move(device)}, {"process_id", process_id()}});
  } catch (const UsageError& error) {
    return channel.send({{"usage", error.what()}});
  } catch (const NoGpuError& error) {
    return channel.send({{"no_gpu", error.what()}});
  } catch (const std::exception& error) {
    return channel.send({{"error", error.what()}});
  }
  while (const std::optional<Json> request = channel.receive()) {
    const Json reply = answer(*worker, *request);
    std::fflush(nullptr);
    channel.send(reply);
  }
  // The driver frees everything at exit, and quicker than one buffer at a time.
  _exit(0);
}

}  // namespace warpgauge::detail
