// Compiled kernels' lookups on the current device, remembered so that each launch can afford one.
#include <warpgauge/gpu_error.hpp>
#include <warpgauge/launch/wisdom.hpp>

#include <cstdio>
#include <map>
#include <mutex>
#include <tuple>

#include "launch/wisdom/compiled_kernels.hpp"

namespace warpgauge {
namespace {

/// Thread-safe. Entries are never removed, so references to them stay valid.
template <typename Key, typename Entry>
class Memo {
 public:
  template <typename Make>
  const Entry& get(const Key& key, const Make& make) {
    const std::lock_guard lock(mutex_);
    auto found = entries_.find(key);
    if (found == entries_.end()) found = entries_.emplace(key, make()).first;
    return found->second;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

int current_device() {
  int device = 0;
  WARPGAUGE_CHECK(cudaGetDevice(&device));
  return device;
}

const cudaDeviceProp& properties_of(int device) {
  static Memo<int, cudaDeviceProp> memo;
  return memo.get(device, [&] {
    cudaDeviceProp properties{};
    WARPGAUGE_CHECK(cudaGetDeviceProperties(&properties, device));
    return properties;
  });
}

const Wisdom& wisdom_for(const std::string& key) {
  static Memo<std::string, Wisdom> memo;
  return memo.get(key, [&] {
    Wisdom wisdom = Wisdom::load(key);
    for (const std::string& warning : wisdom.warnings()) {
      std::fprintf(stderr, "warpgauge: %s\n", warning.c_str());
    }
    return wisdom;
  });
}

}  // namespace

WisdomChoice tuned_configuration(const std::string& benchmark, const Parameters& workload,
                                 const UsableConfiguration& usable) {
  const detail::WisdomAddress address = detail::wisdom_address(benchmark, workload);
  return wisdom_for(address.key)
      .select(detail::query_for(properties_of(current_device()), address, usable));
}

TunedBlock detail::tuned_block(const void* kernel, const std::string& benchmark,
                               const Parameters& workload, unsigned fallback) {
  // An application may launch at ever new sizes, so the answers are bounded.
  constexpr std::size_t kMostAnswers = 4096;
  using Question =
      std::tuple<std::uintptr_t, int, unsigned, std::array<std::int64_t, 3>, std::string>;
  thread_local std::map<Question, TunedBlock> answers;

  const int device = current_device();
  const WisdomAddress address = wisdom_address(benchmark, workload);
  Question question{reinterpret_cast<std::uintptr_t>(kernel), device, fallback,
                    address.problem_size, address.key};
  if (const auto found = answers.find(question); found != answers.end()) return found->second;

  cudaFuncAttributes attributes{};
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  if (answers.size() == kMostAnswers) answers.clear();
  return answers[std::move(question)] = choose_block(wisdom_for(address.key), address, attributes,
                                                     properties_of(device), fallback);
}

}  // namespace warpgauge
