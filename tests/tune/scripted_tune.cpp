// The real tuner, compiler included, over a backend that follows a script. Its times are made up.
// With `write DIR`, it writes the capture that the tests tune.

#include <sys/socket.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include <warpgauge/launch.hpp>

#include "common/hopper.hpp"
#include "launch/capture/capture.hpp"
#include "tune/tune.hpp"

namespace warpgauge::detail {
namespace {

// 3 × 9 × `spare` combinations; a = 9 does not compile, and block = 2048 is beyond the GPU.
void write_capture_to(const std::string& directory, std::int64_t spare) {
  KernelBuilder builder("fill", KernelSource::text(R"(
    template <int a> __global__ void fill(int* out) { static_assert(a != 9, "nine"); *out = 1; })"));
  const Expr block = builder.tune("block", {64, 128, 2048});
  builder.template_args(builder.tune("a", range(1, 9), 2)).block_size(block).problem_size(100);
  builder.tune("x", range(1, spare));
  builder.restriction(block <= device_attribute("MAX_THREADS_PER_BLOCK"));
  const ProblemSize problem{100, 1, 1};
  write_capture(capture_path(directory, "fill", problem), *make_spec(builder), problem, {},
                {{"int*", true, std::string(4, '\0'), std::string("\1\0\0\0", 4)}});
}

// Crashes a compiler whose first request is for the default configuration.
void crash_a_compiler_if_asked() {
  const char* fault = std::getenv("SCRIPTED_FAULT");
  const char* channel = std::getenv("WARPGAUGE_CHANNEL");
  if (fault == nullptr || fault != std::string("compiler") || channel == nullptr) return;
  std::string start(24, ' ');
  recv(std::stoi(channel), start.data(), start.size(), MSG_PEEK);
  if (start.find("fill<2>") != std::string::npos) std::raise(SIGSEGV);
}

class ScriptedBackend : public Backend {
 public:
  DeviceInfo identify(int device) override {
    DeviceInfo info;
    info.properties = hopper();
    info.properties.name[0] = 'S';
    info.uuid = "GPU-scripted-" + std::to_string(device);
    return info;
  }

  void open() override {}

  // The fastest is block 128, a = 5, x = 1, with a = 6 just behind.
  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const Listener& /*listener*/) override {
    const Parameters& tuning = configuration.tuning;
    const char* fault = std::getenv("SCRIPTED_FAULT");
    if (fault != nullptr && fault != std::string("compiler") && tuning.get("a") == 4) {
      if (fault == std::string("crash")) std::raise(SIGSEGV);
      std::cerr << "hanging\n";
      std::this_thread::sleep_for(std::chrono::seconds(5));
    }
    const double net_us = (tuning.get("block") == 128 ? 100 : 150) +
                          10 * std::abs(tuning.get<double>("a") - 5.45) +
                          5 * std::log(tuning.get<double>("x"));
    Outcome outcome;
    outcome.verification = Verification::passed;
    outcome.runtime_kernel = {
        "fill", {configuration.workload.get<std::uint64_t>("x_"), 1, 1}, {"block", "a", "x"}, "0"};
    outcome.timing = take_samples(
        [&](std::size_t samples, bool /*held*/) {
          return Round{std::vector(samples, net_us + 4), std::vector(samples, 4.0)};
        },
        settings.limits);
    return outcome;
  }
};

}  // namespace
}  // namespace warpgauge::detail

int main(int argc, char** argv) try {
  namespace detail = warpgauge::detail;
  if (argc == 4 && argv[1] == std::string("write")) {
    detail::write_capture_to(argv[2], std::stoll(argv[3]));
    return 0;
  }
  detail::crash_a_compiler_if_asked();
  return detail::tune(argc, argv, [] { return std::make_unique<detail::ScriptedBackend>(); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
