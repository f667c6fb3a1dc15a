// What warpgauge::launch costs the host: at a first start, at a second, and for each warm launch.
// Exits 1 if the second start compiles, or a warm launch takes 1 µs more than cuLaunchKernel.
#include <cuda.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <vector>

#include <warpgauge/launch.hpp>

#include "common/errors.hpp"
#include "launch/compile/compiler.hpp"
#include "launch/runtime/variant.hpp"

namespace {

namespace wg = warpgauge;
using Clock = std::chrono::steady_clock;

constexpr int kCount = 1024;
constexpr int kThreads = 256;
constexpr int kMissed = 1;

wg::KernelBuilder describe() {
  return wg::pragma_kernel("launch_overhead_add", wg::KernelSource::text(R"(
#pragma kernel tune(threads=128, 256) default(256) tune(items=1, 2)
#pragma kernel problem_size(n) block_size(threads) grid_divisor(threads * items)
template <int threads, int items>
__global__ void launch_overhead_add(int n, float* v, float amount) {
  for (int k = 0; k < items; ++k) {
    const int i = (blockIdx.x * items + k) * threads + threadIdx.x;
    if (i < n) v[i] += amount;
  }
})"));
}

auto device_floats() {
  void* memory = nullptr;
  WARPGAUGE_CHECK(cudaMalloc(&memory, kCount * sizeof(float)));
  std::unique_ptr<float, cudaError_t (*)(void*)> owner(static_cast<float*>(memory), cudaFree);
  WARPGAUGE_CHECK(cudaMemset(memory, 0, kCount * sizeof(float)));
  return owner;
}

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

int start(const char* which, std::size_t expected_compilations) {
  const auto v = device_floats();
  const Clock::time_point begin = Clock::now();
  const wg::WisdomKernel kernel(describe());
  kernel(kCount, v.get(), 1.0F);
  WARPGAUGE_CHECK(cudaDeviceSynchronize());
  const double elapsed = microseconds_since(begin);
  const std::size_t compilations = wg::detail::compilation_count();
  fmt::print("{} start: {} compiled, {:.1f} ms until the first launch ended\n", which, compilations,
             elapsed / 1000);
  return compilations == expected_compilations ? 0 : kMissed;
}

/// From the runtime, so that this program starts without a driver.
template <typename Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  WARPGAUGE_CHECK(
      cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableLegacyStream, nullptr));
  if (function == nullptr) throw std::runtime_error(fmt::format("the driver lacks {}", name));
  return reinterpret_cast<Function*>(function);
}

void check_driver(CUresult result) {
  if (result != CUDA_SUCCESS) {
    throw std::runtime_error(fmt::format("driver error {}", static_cast<int>(result)));
  }
}

/// Short enough for the launch queue, so that the host never waits for the GPU.
template <typename Launch>
double microseconds_per_launch(const Launch& launch) {
  constexpr int kLaunches = 200;
  const Clock::time_point begin = Clock::now();
  for (int i = 0; i < kLaunches; ++i) launch();
  const double elapsed = microseconds_since(begin);
  WARPGAUGE_CHECK(cudaDeviceSynchronize());
  return elapsed / kLaunches;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

int warm_launches() {
  const auto v = device_floats();
  const wg::WisdomKernel kernel(describe());
  const wg::Parameters configuration = kernel.prepare(kCount, v.get(), 1.0F).configuration;

  const wg::detail::LaunchDevice device(0);
  const wg::detail::LoadedKernel same_code(wg::detail::compile(
      compile_request(*wg::detail::make_spec(describe()), configuration, device.attributes),
      device.architecture()));
  CUfunction function = nullptr;
  check_driver(driver_function<decltype(cuKernelGetFunction)>("cuKernelGetFunction")(
      &function, same_code.kernel()));
  auto* const cu_launch_kernel = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  int count = kCount;
  float* data = v.get();
  float amount = 1;
  void* arguments[] = {&count, &data, &amount};

  const wg::WisdomKernel with_callback(describe().problem_size([](const wg::ArgumentView& all) {
    return wg::ProblemSize{static_cast<std::uint64_t>(all.get<int>(0)), 1, 1};
  }));
  const wg::WisdomKernel resized(describe().grid_size(kCount / kThreads));
  int new_count = kCount;  // the fixed grid stays inside the array

  std::vector<double> driver;
  std::vector<double> ours;
  std::vector<double> callback;
  std::vector<double> new_size;
  for (int round = 0; round < 301; ++round) {
    driver.push_back(microseconds_per_launch([&] {
      check_driver(cu_launch_kernel(function, kCount / kThreads, 1, 1, kThreads, 1, 1, 0, nullptr,
                                    arguments, nullptr));
    }));
    ours.push_back(microseconds_per_launch([&] { kernel(count, data, amount); }));
    callback.push_back(microseconds_per_launch([&] { with_callback(count, data, amount); }));
    new_size.push_back(microseconds_per_launch([&] { resized(++new_count, data, amount); }));
  }
  fmt::print("host time of a launch on {}, median of {} alternating batches:\n",
             &device.properties.name[0], ours.size());
  const auto report = [&](const char* name, const std::vector<double>& times) {
    const double more = median(times) - median(driver);
    fmt::print("  {:<36} {:6.3f} us ({:+.3f} us)\n", name, median(times), more);
    return more;
  };
  report("cuLaunchKernel", driver);
  const double plain = report("warm", ours);
  const double called_back = report("warm, with a problem-size callback", callback);
  report("at a size not seen before", new_size);
  return std::max(plain, called_back) <= 1 ? 0 : kMissed;
}

/// This process never touches CUDA or NVRTC, so each child starts from nothing.
template <typename Part>
int in_new_process(const Part& part) {
  const pid_t child = fork();
  if (child == 0) {
    int code = wg::detail::kNoGpu;
    try {
      int devices = 0;
      WARPGAUGE_CHECK(cudaGetDeviceCount(&devices));
      code = wg::detail::kBroken;
      code = part();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "launch_overhead: %s\n", error.what());
    }
    std::exit(code);
  }
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
  return ended ? WEXITSTATUS(status) : wg::detail::kBroken;
}

}  // namespace

int main() {
  std::error_code error;
  std::string cache = (std::filesystem::temp_directory_path(error) / "warpgauge-XXXXXX").string();
  if (mkdtemp(cache.data()) == nullptr || setenv("WARPGAUGE_KERNEL_CACHE", cache.c_str(), 1) != 0) {
    std::perror("launch_overhead: cannot make an empty cache");
    return wg::detail::kUsage;
  }
  int code = in_new_process([] { return start("first", 1); });
  if (code <= kMissed) code = std::max(code, in_new_process([] { return start("second", 0); }));
  if (code <= kMissed) code = std::max(code, in_new_process(warm_launches));
  std::filesystem::remove_all(cache, error);
  return code;
}
