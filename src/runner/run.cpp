// The supervisor, which never starts the GPU's runtime itself unless --in-process asks it to.

#include "runner/run.hpp"

#include <iostream>
#include <memory>

#include <warpgauge/main.hpp>

#include "common/errors.hpp"
#include "runner/child.hpp"
#include "runner/context.hpp"
#include "runner/interrupt.hpp"
#include "runner/plain.hpp"
#include "runner/publisher.hpp"
#include "runner/resident.hpp"
#include "runner/sweeper.hpp"

namespace warpgauge::detail {
namespace {

int measure(const Options& options, const Plan& plan, const BackendFactory& make_backend) {
  const Json context = run_context(options, plan);
  Publisher publisher(options);
  catch_interrupts(options.in_process);

  bool failed = false;
  for (const int device : options.devices) {
    Results results;
    results.context = context;
    try {
      if (device == options.devices.front() && !plan.plain.empty() && !options.settings.trace) {
        run_plain(plan.plain, options, results.plain_rows);
      }
      if (plan.needs_gpu) {
        WorkerRelay workers(device, options, make_backend, results, publisher);
        sweep_device(workers, plan, options, results);
      }
    } catch (...) {
      if (!results.workloads.empty() || !results.plain_rows.empty()) publisher.publish(results);
      throw;
    }
    results.completed = true;
    publisher.publish(results);
    failed = failed || results.any_failed();
    if (!plan.needs_gpu) break;
  }
  return failed ? kBroken : kPassed;
}

int supervise(int argc, char** argv, const BackendFactory& make_backend) {
  const std::optional<Options> options = parse_options(argc, argv);
  if (!options) return kPassed;
  const Plan plan = make_plan(*options);
  if (!options->list) return measure(*options, plan, make_backend);
  for (const Configuration& configuration : plan.configurations)
    std::cout << configuration.run_name() << '\n';
  for (const std::string& name : plan.plain) std::cout << name << '\n';
  return kPassed;
}

int complain(const std::string& message, int exit_code) {
  std::cerr << "warpgauge: " + message + '\n';
  return exit_code;
}

}  // namespace

bool serve_supervisor(const BackendFactory& make_backend,
                      const std::function<void(Channel&, const Json&)>& serve_more) {
  std::optional<Channel> channel = connect_to_supervisor();
  if (!channel) return false;
  const std::optional<Json> request = channel->receive();
  if (!request) return true;
  if (request->contains("plain")) {
    serve_plain(*channel, *request);
  } else if (request->contains("device")) {
    serve_measurements(*channel, *request, make_backend());
  } else if (serve_more) {
    serve_more(*channel, *request);
  }
  return true;
}

int run(int argc, char** argv, const BackendFactory& make_backend) {
  const auto run_once = [&](int count, char** words) {
    return exit_code_of([&] { return supervise(count, words, make_backend); });
  };
  return exit_code_of([&]() -> int {
    if (serve_supervisor(make_backend)) return kPassed;
    const std::shared_ptr<void> until_return(nullptr,
                                             [](void* /*nothing*/) { end_spare_worker(); });
    return serve_gate(argc, argv, run_once) ? kPassed : run_once(argc, argv);
  });
}

int exit_code_of(const std::function<int()>& program) {
  try {
    return program();
  } catch (const Interrupted& interruption) {
    return complain("interrupted; what was measured is kept", 128 + interruption.signal);
  } catch (const UsageError& error) {
    return complain(error.what(), kUsage);
  } catch (const NoGpuError& error) {
    return complain(std::string("no usable GPU: ") + error.what(), kNoGpu);
  } catch (const std::exception& error) {
    return complain(error.what(), kBroken);
  }
}

}  // namespace warpgauge::detail

int warpgauge::run(int argc, char** argv) {
  return detail::run(argc, argv, detail::make_gpu_backend);
}
