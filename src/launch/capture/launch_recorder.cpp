#include "launch/capture/launch_recorder.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>

#include <warpgauge/gpu_error.hpp>

#include "launch/capture/capture.hpp"
#include "launch/support/environment.hpp"

namespace warpgauge::detail {
namespace {

struct Region {
  std::size_t argument;
  const void* start;
  std::size_t bytes;
  bool writable;
};

std::vector<Region> regions_of(const RecordedLaunch& launch, const ArgumentView& view) {
  const std::vector<std::optional<std::size_t>> counts = buffer_counts(launch.spec, view);
  std::vector<Region> regions;
  for (std::size_t i = 0; i < view.size(); ++i) {
    if (view.slot(i).kind != ArgumentKind::pointer) continue;
    Region region{i, nullptr, 0, !points_to_const(launch.parameters[i].type)};
    std::memcpy(&region.start, view.slot(i).bytes, sizeof(region.start));
    if (region.start == nullptr) continue;
    if (!counts[i]) {
      throw std::invalid_argument(fmt::format(
          "the length of argument {} is unknown; declare it with `buffers`, or pass counted()",
          i + 1));
    }
    if (__builtin_mul_overflow(*counts[i], launch.arguments.types[i].element_size, &region.bytes)) {
      throw std::invalid_argument(fmt::format("argument {} is too long", i + 1));
    }
    regions.push_back(region);
  }
  return regions;
}

void warn_of_overlaps(const std::string& key, const std::vector<Region>& regions) {
  const auto starts_before_end = [](const Region& a, const Region& b) {
    return reinterpret_cast<std::uintptr_t>(a.start) <
           reinterpret_cast<std::uintptr_t>(b.start) + b.bytes;
  };
  for (auto a = regions.begin(); a != regions.end(); ++a) {
    for (auto b = a + 1; b != regions.end(); ++b) {
      if ((a->writable || b->writable) && starts_before_end(*a, *b) && starts_before_end(*b, *a)) {
        log(LogLevel::warn, fmt::format("arguments {} and {} of {} overlap, but its capture holds "
                                        "them as separate buffers",
                                        a->argument + 1, b->argument + 1, key));
      }
    }
  }
}

std::string download(const Region& region, cudaStream_t stream) {
  std::string bytes(region.bytes, '\0');
  if (bytes.empty()) return bytes;
  const cudaError_t queued =
      cudaMemcpyAsync(bytes.data(), region.start, bytes.size(), cudaMemcpyDefault, stream);
  if (queued != cudaSuccess) {
    static_cast<void>(cudaGetLastError());  // so that the application does not take it for its own
    throw CudaError(
        queued, fmt::format("copying {} bytes of argument {}", bytes.size(), region.argument + 1));
  }
  WARPGAUGE_CHECK(cudaStreamSynchronize(stream));
  return bytes;
}

std::vector<ArgumentBytes> bytes_before(const RecordedLaunch& launch,
                                        const std::vector<Region>& regions) {
  cudaStreamCaptureStatus graph = cudaStreamCaptureStatusNone;
  WARPGAUGE_CHECK(cudaStreamIsCapturing(launch.stream, &graph));
  if (graph != cudaStreamCaptureStatusNone) {
    throw std::invalid_argument("its stream is recording a CUDA graph");
  }
  // A copy from host or managed memory might not wait for earlier kernels.
  WARPGAUGE_CHECK(cudaStreamSynchronize(launch.stream));

  std::vector<ArgumentBytes> bytes;
  for (std::size_t i = 0; i < launch.arguments.size; ++i) {
    const ArgumentSlot& slot = launch.arguments.slots[i];
    bytes.push_back({launch.parameters[i].type, false,
                     std::string(static_cast<const char*>(slot.bytes), slot.size)});
  }
  for (const Region& region : regions) {
    bytes[region.argument].is_array = true;
    bytes[region.argument].before = download(region, launch.stream);
  }
  return bytes;
}

}  // namespace

void record_launch(const std::filesystem::path& path, const RecordedLaunch& launch,
                   const std::function<void()>& queue) {
  const std::string& key = launch.spec.key;
  const auto succeeds = [&](const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      log(LogLevel::warn, fmt::format("not capturing {}: {}", key, error.what()));
      return false;
    }
  };
  const ArgumentView view(launch.arguments.slots, launch.arguments.size);
  std::vector<Region> regions;
  std::vector<ArgumentBytes> bytes;
  const bool copied = succeeds([&] {
    regions = regions_of(launch, view);
    bytes = bytes_before(launch, regions);
  });
  queue();
  if (!copied) return;
  succeeds([&] {
    WARPGAUGE_CHECK(cudaStreamSynchronize(launch.stream));
    for (const Region& region : regions) {
      if (region.writable) bytes[region.argument].after = download(region, launch.stream);
    }
    warn_of_overlaps(key, regions);
    log(LogLevel::info, write_capture(path, launch.spec, launch.problem, view, bytes)
                            ? fmt::format("captured {} in {}", key, path.string())
                            : fmt::format("not capturing {}: {} exists", key, path.string()));
  });
}

}  // namespace warpgauge::detail
