#include <cuda_runtime_api.h>

#include <memory>
#include <numeric>
#include <thread>

#include "launch/capture/capture.hpp"
#include "launch/support/sandbox.hpp"

namespace warpgauge {
namespace {

template <typename T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    WARPGAUGE_CHECK(cudaMalloc(&memory, size_ * sizeof(T)));
    memory_.reset(memory);
    WARPGAUGE_CHECK(cudaMemcpy(memory, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    WARPGAUGE_CHECK(cudaDeviceSynchronize());
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> copy(size_);
    WARPGAUGE_CHECK(cudaDeviceSynchronize());
    WARPGAUGE_CHECK(cudaMemcpy(copy.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
  }

 private:
  std::size_t size_;
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

auto make_stream() {
  cudaStream_t stream = nullptr;
  WARPGAUGE_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>(stream, cudaStreamDestroy);
}

std::vector<float> multiples_of(float step, int count = 1000) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = step * i;
  return values;
}

class LaunchOnGpu : public Sandbox {
 protected:
  void SetUp() override {
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) GTEST_SKIP() << "no GPU";
  }

  cudaDeviceProp device{};
};

TEST_F(LaunchOnGpu, EveryConfigurationComputesTheSame) {
  for (const int threads : {64, 128, 256}) {
    const OnDevice v(multiples_of(1));
    Kernel(twice(), {{"threads", threads}})(1000, v.data());
    EXPECT_EQ(v.values(), multiples_of(2)) << threads;
  }
}

TEST_F(LaunchOnGpu, WithoutWisdomOccupancyChooses) {
  const OnDevice v(multiples_of(1));
  const WisdomKernel kernel(twice());
  kernel(1000, v.data());
  kernel(0, v.data());
  EXPECT_EQ(v.values(), multiples_of(2));
  const KernelChoice choice = kernel.prepare(1000, v.data());
  EXPECT_EQ(choice.chosen_by, ChosenBy::occupancy);
  EXPECT_EQ(choice.configuration.get("threads"), 256);
}

TEST_F(LaunchOnGpu, WisdomChoosesForEachSize) {
  write("k.wisdom", twice_wisdom("k", device.name, {{10, 64}, {1000, 128}}));
  KernelBuilder builder(
      "block", KernelSource::text("extern \"C\" __global__ void block(int, unsigned* out) {"
                                  "  if (blockIdx.x + threadIdx.x == 0) *out = blockDim.x; }"));
  builder.block_size(builder.tune("threads", {64, 128, 256})).problem_size(arg(0)).tuning_key("k");
  const WisdomKernel kernel(builder);
  const OnDevice<unsigned> out({0});
  kernel(12, out.data());
  EXPECT_EQ(out.values()[0], 64U);
  kernel(900, out.data());
  EXPECT_EQ(out.values()[0], 128U);
}

TEST_F(LaunchOnGpu, LargeSharedMemoryIsOptedInto) {
  const int words = static_cast<int>(device.sharedMemPerBlockOptin / sizeof(int));
  KernelBuilder builder("last", KernelSource::text(R"(
__global__ void last(int words, int* out) {
  extern __shared__ volatile int shared[];
  shared[words - 1] = words;
  *out = shared[words - 1];
})"));
  const Kernel kernel(builder.grid_size(1).shared_memory(arg(0) * 4));
  const OnDevice<int> out({0});
  for (const int each : {16, words}) {
    kernel(each, out.data());
    EXPECT_EQ(out.values()[0], each);
  }
  EXPECT_THROW(kernel(words + 1, out.data()), std::invalid_argument);
}

TEST_F(LaunchOnGpu, ThreadsShareAColdKernel) {
  const WisdomKernel kernel(twice("default(128)"));
  std::vector<std::thread> threads(8);
  int count = 500;
  for (std::thread& thread : threads) {
    thread = std::thread([&kernel, n = count++] {
      EXPECT_NO_THROW({
        const OnDevice v(multiples_of(1, n));
        const auto stream = make_stream();
        for (int i = 0; i < 10; ++i) kernel.launch(stream.get(), n, v.data());
        EXPECT_EQ(v.values(), multiples_of(1024, n));
      });
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(LaunchOnGpu, ALaunchMayBeAThreadsFirstCall) {
  const OnDevice v(multiples_of(1));
  const WisdomKernel kernel(twice());
  for (int cold_then_warm = 0; cold_then_warm < 2; ++cold_then_warm) {
    std::thread([&] { EXPECT_NO_THROW(kernel(1000, v.data())); }).join();
  }
  EXPECT_EQ(v.values(), multiples_of(4));
}

TEST_F(LaunchOnGpu, OneKernelServesEveryDevice) {
  int devices = 0;
  WARPGAUGE_CHECK(cudaGetDeviceCount(&devices));
  const WisdomKernel kernel(twice());
  for (int ordinal = devices - 1; ordinal >= 0; --ordinal) {
    WARPGAUGE_CHECK(cudaSetDevice(ordinal));
    const OnDevice v(multiples_of(1));
    kernel(1000, v.data());
    EXPECT_EQ(v.values(), multiples_of(2)) << ordinal;
  }
}

TEST_F(LaunchOnGpu, AGraphOutlivesTheKernelThatItRecorded) {
  const OnDevice v(multiples_of(1));
  const auto stream = make_stream();
  cudaGraph_t graph = nullptr;
  {
    const WisdomKernel kernel(twice());
    kernel.prepare(1000, v.data());
    WARPGAUGE_CHECK(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(kernel.launch(stream.get(), 1000, v.data()));
    WARPGAUGE_CHECK(cudaStreamEndCapture(stream.get(), &graph));
  }
  const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> owner(graph, cudaGraphDestroy);
  cudaGraphExec_t runnable = nullptr;
  WARPGAUGE_CHECK(cudaGraphInstantiate(&runnable, graph, 0));
  const std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> runnable_owner(
      runnable, cudaGraphExecDestroy);
  WARPGAUGE_CHECK(cudaGraphLaunch(runnable, stream.get()));
  EXPECT_EQ(v.values(), multiples_of(2));
}

TEST_F(LaunchOnGpu, ACaptureHoldsTheBytesBeforeAndAfter) {
  setenv("WARPGAUGE_CAPTURE", "k", 1);
  const OnDevice v(multiples_of(1));
  const auto stream = make_stream();
  const WisdomKernel kernel(twice().tuning_key("k"));
  for (int i = 0; i < 2; ++i) kernel.launch(stream.get(), 1000, v.data());
  EXPECT_EQ(v.values(), multiples_of(4));

  const detail::Capture capture = detail::read_capture("k_1000.json");
  EXPECT_EQ(capture.arguments.at(1).contents.value().read(), bytes_of(multiples_of(1)));
  EXPECT_EQ(capture.arguments.at(1).reference.value().read(), bytes_of(multiples_of(2)));
}

TEST_F(LaunchOnGpu, TheExampleBlursOddSizesAlikeInAnyConfiguration) {
  constexpr int kWidth = 531;
  constexpr int kHeight = 77;
  std::vector<unsigned short> pixels(kWidth * kHeight);
  std::iota(pixels.begin(), pixels.end(), 0);
  const OnDevice image(pixels);
  const auto blurred_with = [&](const Parameters& configuration) {
    const OnDevice out(std::vector<unsigned short>(pixels.size()));
    Kernel(pragma_kernel("blur", BLUR_SOURCE), configuration)(kWidth, kHeight, image.data(),
                                                              out.data());
    return out.values();
  };
  const std::vector<unsigned short> by_default = blurred_with({});
  EXPECT_EQ(by_default[5 * kWidth + 5], pixels[5 * kWidth + 5]);  // a slope is its own blur
  EXPECT_EQ(blurred_with({{"block_x", 512}, {"block_y", 2}, {"rows", 16}}), by_default);
  EXPECT_EQ(blurred_with({{"block_x", 32}, {"block_y", 4}, {"rows", 4}}), by_default);
}

}  // namespace
}  // namespace warpgauge
