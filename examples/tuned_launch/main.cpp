// An application whose kernel gets faster without a rebuild:
//
//   WARPGAUGE_CAPTURE=blur tuned_launch
//   warpgauge_tune blur_4096x4096.json --out-dir results
//   warpgauge wisdom results --out .
//   tuned_launch
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <random>
#include <vector>

#include <warpgauge/launch.hpp>

namespace {

using Pixel = unsigned short;
using Image = std::vector<Pixel>;
constexpr int kWidth = 4096;
constexpr int kHeight = 4096;
constexpr std::size_t kPixels = std::size_t{kWidth} * kHeight;
constexpr std::size_t kBytes = kPixels * sizeof(Pixel);

auto to_device(const Image& image) {
  void* memory = nullptr;
  WARPGAUGE_CHECK(cudaMalloc(&memory, kBytes));
  std::unique_ptr<Pixel, cudaError_t (*)(void*)> owner(static_cast<Pixel*>(memory), cudaFree);
  WARPGAUGE_CHECK(cudaMemcpy(memory, image.data(), kBytes, cudaMemcpyHostToDevice));
  return owner;
}

auto recorded_event() {
  cudaEvent_t event = nullptr;
  WARPGAUGE_CHECK(cudaEventCreate(&event));
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> owner(event, cudaEventDestroy);
  WARPGAUGE_CHECK(cudaEventRecord(event));
  return owner;
}

Image blurred_on_host(const Image& image) {
  Image blurred(kPixels);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const auto across = [&](int line) {
        const Pixel* row = &image[std::clamp(line, 0, kHeight - 1) * kWidth];
        return row[std::max(x - 1, 0)] + 2 * row[x] + row[std::min(x + 1, kWidth - 1)];
      };
      blurred[y * kWidth + x] = (across(y - 1) + 2 * across(y) + across(y + 1)) / 16;
    }
  }
  return blurred;
}

/// The median over batches of launches that follow each other without a gap.
template <typename Launch>
double microseconds_per_launch(const Launch& launch) {
  constexpr int kLaunches = 100;
  std::vector<float> milliseconds(9);
  for (float& batch : milliseconds) {
    launch();
    const auto start = recorded_event();
    for (int i = 0; i < kLaunches; ++i) launch();
    const auto stop = recorded_event();
    WARPGAUGE_CHECK(cudaEventSynchronize(stop.get()));
    WARPGAUGE_CHECK(cudaEventElapsedTime(&batch, start.get(), stop.get()));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return 1000.0 * milliseconds[milliseconds.size() / 2] / kLaunches;
}

bool run() {
  const warpgauge::WisdomKernel blur(warpgauge::pragma_kernel("blur", BLUR_SOURCE));

  Image image(kPixels);
  std::generate(image.begin(), image.end(), std::minstd_rand());
  const auto input = to_device(image);
  const auto output = to_device(Image(kPixels));
  const auto launch = [&] { blur(kWidth, kHeight, input.get(), output.get()); };
  launch();

  Image blurred(kPixels);
  WARPGAUGE_CHECK(cudaMemcpy(blurred.data(), output.get(), kBytes, cudaMemcpyDeviceToHost));
  const bool correct = blurred == blurred_on_host(image);

  const warpgauge::KernelChoice choice = blur.prepare(kWidth, kHeight, input.get(), output.get());
  std::printf("configuration:");
  for (const warpgauge::Setting& setting : choice.configuration) {
    std::printf(" %s=%s", setting.axis.c_str(), setting.value.text().c_str());
  }
  std::printf("\nreason: %s\nresult: %s\n", choice.reason.c_str(), correct ? "correct" : "WRONG");
  std::printf("time per launch: %.2f us\n", microseconds_per_launch(launch));
  return correct;
}

}  // namespace

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::fprintf(stderr, "tuned_launch: no usable GPU\n");
    return 4;
  }
  try {
    return run() ? 0 : 3;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tuned_launch: %s\n", error.what());
    return 3;
  }
}
