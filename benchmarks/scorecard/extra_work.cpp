// The reference sweep and the spinning kernels under their usual names, really doing EXTRA_PERCENT
// more work: more elements, or a longer spin. These are the scorecard's slower candidates.

#include <cmath>

#include "runner/run.hpp"

namespace warpgauge::detail {
namespace {

class ExtraWork : public Backend {
 public:
  DeviceInfo identify(int device) override { return cuda_->identify(device); }
  void open() override { cuda_->open(); }

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const PauseTimeout& pause_timeout) override {
    constexpr double kScale = 1 + EXTRA_PERCENT / 100.0;
    Configuration larger = configuration;
    Parameters& workload = larger.workload;
    if (workload.find("n") != nullptr)
      workload.set("n", std::llround(kScale * workload.get<double>("n")));
    if (workload.find("us") != nullptr) workload.set("us", kScale * workload.get<double>("us"));
    return cuda_->run(larger, settings, pause_timeout);
  }

 private:
  std::unique_ptr<Backend> cuda_ = make_cuda_backend();
};

}  // namespace
}  // namespace warpgauge::detail

int main(int argc, char** argv) {
  return warpgauge::detail::run(argc, argv,
                                [] { return std::make_unique<warpgauge::detail::ExtraWork>(); });
}
