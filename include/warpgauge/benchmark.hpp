// Registration: what is swept. Case describes what one configuration does.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <warpgauge/cache.hpp>
#include <warpgauge/compile_time.hpp>
#include <warpgauge/detail/definition.hpp>
#include <warpgauge/parameters.hpp>

#define WARPGAUGE_DETAIL_TEXT_(x) #x
#define WARPGAUGE_DETAIL_TEXT(x) WARPGAUGE_DETAIL_TEXT_(x)
#define WARPGAUGE_DETAIL_JOIN_(a, b) a##b
#define WARPGAUGE_DETAIL_JOIN(a, b) WARPGAUGE_DETAIL_JOIN_(a, b)
#define WARPGAUGE_DETAIL_VERSION(major, minor, patch) \
  WARPGAUGE_DETAIL_TEXT(major) "." WARPGAUGE_DETAIL_TEXT(minor) "." WARPGAUGE_DETAIL_TEXT(patch)

#ifdef __clang__
#define WARPGAUGE_DETAIL_HOST_COMPILER \
  "clang " WARPGAUGE_DETAIL_VERSION(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#define WARPGAUGE_DETAIL_HOST_COMPILER \
  "gcc " WARPGAUGE_DETAIL_VERSION(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif

#ifdef __NVCC__
#define WARPGAUGE_DETAIL_COMPILER                                              \
  "nvcc " WARPGAUGE_DETAIL_VERSION(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, \
                                   __CUDACC_VER_BUILD__) ", " WARPGAUGE_DETAIL_HOST_COMPILER
#else
#define WARPGAUGE_DETAIL_COMPILER WARPGAUGE_DETAIL_HOST_COMPILER
#endif

namespace warpgauge {

/// A registered benchmark. Mistakes here are reported when the program runs, with exit code 2.
class Benchmark {
 public:
  explicit Benchmark(detail::Definition& definition) : definition_(&definition) {}

  /// An axis that changes the job, such as its size.
  Benchmark workload(std::string axis, const Values& values);
  /// An axis that changes how the same job is done. `block`, or `block_x`, `block_y` and
  /// `block_z`, set Case::block().
  Benchmark tune(std::string axis, const Values& values);
  /// Axes that take the listed combinations alone.
  Benchmark workload_list(const std::vector<std::string>& axes, std::vector<Values> rows);
  Benchmark tune_list(const std::vector<std::string>& axes, std::vector<Values> rows);
  /// Keeps the configurations that `allows` accepts.
  Benchmark where(std::function<bool(const Parameters&)> allows);
  Benchmark cache(Cache mode);
  /// Leaves the occupancy heuristic's block out, for a kernel that works at the listed ones alone.
  Benchmark no_heuristic();

  /// The configuration that the application uses: every tuning axis, and optionally workload axes.
  Benchmark ship(Parameters configuration);
  /// The same, on GPUs whose name contains `gpu`. The most specific declaration wins.
  Benchmark ship_on(std::string gpu, Parameters configuration);
  /// Labels the matching configurations in tables and plots.
  Benchmark mark(std::string label, Parameters settings);
  /// Makes this a reference line, such as a library call, on another benchmark's curves.
  Benchmark reference_for(std::string benchmark);

 private:
  detail::Definition* definition_;
};

namespace detail {
/// Names the compiler of the registration file, which need not be the library's.
Definition& new_definition(std::string name, std::string compiler);
}  // namespace detail

/// What WARPGAUGE_BENCHMARK calls, for names that are computed.
template <typename F, typename... CompileTimeAxes>
Benchmark register_benchmark(std::string name, F body, const CompileTimeAxes&... axes) {
  detail::Definition& definition =
      detail::new_definition(std::move(name), WARPGAUGE_DETAIL_COMPILER);
  (detail::Instantiator::declare(definition.tables.front().axes, axes), ...);
  detail::Instantiator::walk(definition, body, std::tuple<>{}, axes...);
  return Benchmark(definition);
}

}  // namespace warpgauge

/// WARPGAUGE_BENCHMARK(name, body, compile-time axes...).workload(...).tune(...);
#define WARPGAUGE_BENCHMARK(name, ...)                                        \
  [[maybe_unused]] static const ::warpgauge::Benchmark WARPGAUGE_DETAIL_JOIN( \
      warpgauge_benchmark_, __COUNTER__) = ::warpgauge::register_benchmark(#name, __VA_ARGS__)
