// Applies a program's Edit to the benchmarks, which keep their usual names.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <warpgauge/case.hpp>

#include "benchmarks/scorecard/edit.hpp"
#include "runner/run.hpp"
#include "sweep/registry.hpp"

namespace warpgauge::detail {
namespace {

using scorecard::kEdit;

void edit_harmlessly(std::deque<Definition>& definitions) {
  const auto unrelated =
      std::find_if(definitions.begin(), definitions.end(),
                   [](const Definition& each) { return each.name == "unrelated"; });
  std::rotate(definitions.begin(), unrelated, unrelated + 1);
  if (!kEdit.benchmark_first) definitions.pop_front();
  if (kEdit.unused_bytes == 0) return;
  for (Definition& definition : definitions) {
    for (Body& body : definition.bodies) {
      body = [usual = body](Case& c) {
        c.scratch(kEdit.unused_bytes);
        usual(c);
      };
    }
  }
}

/// Slows every configuration, or the one whose run name is in WARPGAUGE_SLOW_ONLY.
class ExtraWork : public Backend {
 public:
  DeviceInfo identify(int device) override { return cuda_->identify(device); }
  void open() override { cuda_->open(); }

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const Listener& listener) override {
    const char* only = std::getenv("WARPGAUGE_SLOW_ONLY");
    const bool slowed = only == nullptr || configuration.run_name() == only;
    const double scale = slowed ? 1 + kEdit.extra_percent / 100.0 : 1;
    Configuration larger = configuration;
    Parameters& workload = larger.workload;
    if (workload.find("n") != nullptr)
      workload.set("n", std::llround(scale * workload.get<double>("n")));
    if (workload.find("us") != nullptr) workload.set("us", scale * workload.get<double>("us"));
    return cuda_->run(larger, settings, listener);
  }

 private:
  std::unique_ptr<Backend> cuda_ = make_gpu_backend();
};

}  // namespace
}  // namespace warpgauge::detail

int main(int argc, char** argv) {
  warpgauge::detail::edit_harmlessly(warpgauge::detail::registry());
  return warpgauge::detail::run(argc, argv,
                                [] { return std::make_unique<warpgauge::detail::ExtraWork>(); });
}
