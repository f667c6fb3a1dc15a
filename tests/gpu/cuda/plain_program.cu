// A program that knows nothing of warpgauge: plain_program CASE [NUMBER].
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

__device__ unsigned long long now_ns() {
  unsigned long long ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

template <int Tag>
__global__ void spin(int us) {
  for (const auto start = now_ns(); now_ns() - start < 1000ULL * us;) {
  }
}

template <int Tag = 0>
void launch(int times, int us = 100, cudaStream_t stream = nullptr) {
  for (int i = 0; i < times; ++i) spin<Tag><<<1, 64, 0, stream>>>(us);
  check(cudaGetLastError());
}

void print_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld KiB\n", usage.ru_maxrss);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void transfers(int /*unused*/) {
  static char on_host[1 << 20];
  char* memory = nullptr;
  check(cudaMalloc(&memory, 2 * sizeof(on_host)));
  check(cudaMemset(memory, 1, sizeof(on_host)));
  check(cudaMemcpy(memory + sizeof(on_host), memory, sizeof(on_host), cudaMemcpyDeviceToDevice));
  check(cudaMemcpy(on_host, memory, sizeof(on_host), cudaMemcpyDeviceToHost));
  launch(10);
  check(cudaStreamSynchronize(nullptr));
  check(cudaDeviceSynchronize());
  check(cudaFree(memory));
}

/// As many replays as nodes.
void graph(int nodes) {
  cudaStream_t stream = new_stream();
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch(nodes, 0, stream);
  check(cudaStreamEndCapture(stream, &captured));
  check(cudaGraphInstantiate(&ready, captured));
  nvtxRangePushA("replay");
  for (int i = 0; i < nodes; ++i) check(cudaGraphLaunch(ready, stream));
  nvtxRangePop();
  check(cudaStreamSynchronize(stream));
  print_peak_memory();
}

void streams(int /*unused*/) {
  for (cudaStream_t stream : {new_stream(), new_stream()}) launch(5, 10'000, stream);
}

/// The host is far ahead of the GPU, and part of each step is launched by another thread.
void ranges(int steps) {
  nvtxRangePushA("load");
  launch<1>(1, 20'000);
  nvtxRangePop();
  for (int step = 0; step < steps; ++step) {
    nvtxRangePushA("step");
    launch(1);
    std::thread([] { launch(1); }).join();
    nvtxRangePop();
    launch<2>(1);
  }
}

void many(int launches) {
  for (int i = 0; i < launches; ++i) {
    nvtxRangePushA("each");
    spin<0><<<1 + i % 100, 32>>>(0);
    nvtxRangePop();
  }
  check(cudaDeviceSynchronize());
  print_peak_memory();
}

void in_child(const std::function<void()>& work) {
  if (fork() == 0) {
    work();
    _exit(0);
  }
  wait(nullptr);
}

void forks(int /*unused*/) {
  in_child([] { launch(3); });
  in_child([] {
    launch(3);
    std::raise(SIGTERM);
  });
  launch(4);
  in_child([] { std::exit(0); });
}

template <typename Function>
Function cupti(const char* name) {
  const std::string library = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  return reinterpret_cast<Function>(dlsym(dlopen(library.c_str(), RTLD_LAZY), name));
}

/// Has CUPTI's records sent to itself, after `before` launches.
void profiles(int before) {
  check(cudaFree(nullptr));
  launch(before);
  cupti<decltype(&cuptiActivityRegisterCallbacks)>("cuptiActivityRegisterCallbacks")(
      [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* most) {
        *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes = 1 << 20));
        *most = 0;
      },
      [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
        std::free(buffer);
      });
  launch(10);
}

void ends_cupti(int /*unused*/) {
  launch(10);
  check(cudaDeviceSynchronize());
  cupti<decltype(&cuptiActivityFlushAll)>("cuptiActivityFlushAll")(1);
  cupti<decltype(&cuptiFinalize)>("cuptiFinalize")();
  launch(10);
}

/// Ten launches, which are still running when `end` is called.
std::function<void(int)> then(void (*end)()) {
  return [end](int /*unused*/) {
    launch(10, 1000);
    end();
  };
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, std::function<void(int)>> cases{
      {"spin", [](int us) { launch(50, us); }},
      {"floods", [](int /*unused*/) { launch(4000); }},
      {"transfers", transfers},
      {"graph", graph},
      {"streams", streams},
      {"ranges", ranges},
      {"many", many},
      {"forks", forks},
      {"profiles", profiles},
      {"ends_cupti", ends_cupti},
      {"returns", then([] {})},
      {"_exit", then([] { _exit(0); })},
      {"resets", then([] { check(cudaDeviceReset()); })},
      {"killed", [](int /*unused*/) { in_child([] { then([] { std::raise(SIGKILL); })(0); }); }},
      {"idle", [](int /*unused*/) { check(cudaFree(nullptr)); }}};
  if (count < 2 || cases.count(words[1]) == 0) return 2;
  cases.at(words[1])(count > 2 ? std::stoi(words[2]) : 0);
}
