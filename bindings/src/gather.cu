#include "gather.hpp"

#include <algorithm>
#include <stdexcept>

#include <warpgauge/gpu_error.hpp>

#include "device/resources.hpp"

namespace warpgauge::python {
namespace {

constexpr std::size_t kMostDimensions = 16;

/// The fastest dimension comes first.
struct Walk {
  std::size_t dimensions = 0;
  std::int64_t shape[kMostDimensions]{};    // NOLINT(modernize-avoid-c-arrays): device code
  std::int64_t strides[kMostDimensions]{};  // NOLINT(modernize-avoid-c-arrays): device code
};

__global__ void gather_items(const char* from, char* to, std::int64_t count, std::size_t item_bytes,
                             Walk walk) {
  const std::int64_t step = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) {
    const char* item = from;
    std::int64_t rest = i;
    for (std::size_t d = 0; d < walk.dimensions; ++d) {
      item += rest % walk.shape[d] * walk.strides[d];
      rest /= walk.shape[d];
    }
    for (std::size_t byte = 0; byte < item_bytes; ++byte) to[i * item_bytes + byte] = item[byte];
  }
}

}  // namespace

void gather(const StridedArray& from, void* to) {
  const auto item_bytes = static_cast<std::int64_t>(from.item_bytes);
  Walk walk;
  std::int64_t count = 1;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  bool dense = true;
  for (std::size_t d = from.shape.size(); d-- > 0;) {
    if (from.shape[d] == 0) return;
    if (from.shape[d] == 1) continue;
    if (walk.dimensions == kMostDimensions) throw std::invalid_argument("too many dimensions");
    walk.shape[walk.dimensions] = from.shape[d];
    walk.strides[walk.dimensions++] = from.strides[d];
    dense = dense && from.strides[d] == count * item_bytes;
    count *= from.shape[d];
    (from.strides[d] < 0 ? lowest : highest) += (from.shape[d] - 1) * from.strides[d];
  }

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const char* first = reinterpret_cast<const char*>(from.address);
  if (dense) {
    WARPGAUGE_CHECK(cudaMemcpy(to, first, count * item_bytes, cudaMemcpyDefault));
    return;
  }
  detail::DeviceMemory uploaded;
  if (from.on_host) {
    const std::size_t bytes = highest - lowest + item_bytes;
    uploaded = detail::allocate_device(bytes);
    WARPGAUGE_CHECK(cudaMemcpy(uploaded.get(), first + lowest, bytes, cudaMemcpyHostToDevice));
    first = static_cast<const char*>(uploaded.get()) - lowest;
  }
  constexpr std::int64_t kBlock = 256;
  constexpr std::int64_t kMostBlocks = 8192;
  gather_items<<<std::min(count / kBlock + 1, kMostBlocks), kBlock, 0, detail::timed_stream()>>>(
      first, static_cast<char*>(to), count, from.item_bytes, walk);
  check(cudaGetLastError(), "copying the expected values");
  check(cudaDeviceSynchronize(), "copying the expected values");
}

}  // namespace warpgauge::python
