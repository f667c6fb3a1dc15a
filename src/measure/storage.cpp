#include "measure/storage.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "common/errors.hpp"
#include "device/element_kernels.hpp"

namespace warpgauge::detail {
namespace {

// Small enough to stay in the CPU's cache between being written and being read.
constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

// Asks for huge pages: first touches of small ones cost more than the copy itself.
HostMemory allocate_host(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t rounded = (bytes / kHugePage + 1) * kHugePage;
  HostMemory memory(std::aligned_alloc(kHugePage, rounded), std::free);
  if (!memory) throw Skip(fmt::format("does not fit in host memory: needs {} MiB", bytes >> 20));
  madvise(memory.get(), rounded, MADV_HUGEPAGE);
  return memory;
}

Uniform default_range(Element element) {
  const bool real = element.encoding == Encoding::ieee || element.encoding == Encoding::bfloat;
  return real ? Uniform{-1, 1} : Uniform{0, 100};
}

}  // namespace

Storage::Storage(BufferKind kind, Element element, std::size_t count, const Source& source,
                 std::uint64_t seed)
    : kind_(kind), element_(element), seed_(seed) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element.bytes) {
    throw Skip(fmt::format("does not fit in GPU memory: {} elements", count));
  }
  view_.owner = this;
  view_.count = count;
  memory_ = allocate_device(bytes());
  view_.device = memory_.get();
  if (kind == BufferKind::inout) pristine_ = allocate_device(bytes());
  if (kind == BufferKind::inout || kind == BufferKind::input) {
    void* initial = pristine_ ? pristine_.get() : memory_.get();
    produce(initial, source);
    view_.initial = initial;
  }
}

void Storage::produce(void* destination, const Source& source) const {
  if (source.on_device) {
    WARPGAUGE_CHECK(cudaMemsetAsync(destination, 0, bytes(), timed_stream()));
    WARPGAUGE_CHECK(cudaDeviceSynchronize());  // the function may use a stream of its own
    source.on_device(destination, timed_stream());
  } else if (source.whole) {
    const HostMemory host = allocate_host(bytes());
    std::memset(host.get(), 0, bytes());
    source.whole(host.get());
    WARPGAUGE_CHECK(cudaMemcpy(destination, host.get(), bytes(), cudaMemcpyHostToDevice));
  } else if (source.pieces) {
    const std::size_t piece = std::max<std::size_t>(kPieceBytes / element_.bytes, 1);
    const HostMemory host = allocate_host(piece * element_.bytes);
    Random random(seed_);
    for (std::size_t first = 0; first < view_.count; first += piece) {
      const std::size_t count = std::min(piece, view_.count - first);
      source.pieces(host.get(), first, count, random);
      WARPGAUGE_CHECK(cudaMemcpy(static_cast<char*>(destination) + first * element_.bytes,
                                 host.get(), count * element_.bytes, cudaMemcpyHostToDevice));
    }
  } else {
    queue_random_fill(destination, element_, view_.count,
                      source.uniform.value_or(default_range(element_)), seed_);
  }
  check(cudaDeviceSynchronize(), "making an input or a reference");
}

void Storage::restore() const {
  if (kind_ == BufferKind::zeroed) fill_bytes(0);
  if (kind_ == BufferKind::inout) {
    WARPGAUGE_CHECK(cudaMemcpyAsync(view_.device, view_.initial, bytes(), cudaMemcpyDeviceToDevice,
                                    timed_stream()));
  }
}

void Storage::fill_bytes(int byte) const {
  WARPGAUGE_CHECK(cudaMemsetAsync(view_.device, byte, bytes(), timed_stream()));
}

const void* Storage::download() {
  if (!has_contents()) throw std::invalid_argument("host() needs an input or in/out buffer");
  host_ = allocate_host(bytes());
  WARPGAUGE_CHECK(cudaMemcpy(host_.get(), view_.initial, bytes(), cudaMemcpyDeviceToHost));
  view_.host = host_.get();
  return view_.host;
}

std::size_t Storage::fingerprint() const {
  std::size_t hash = 0;
  std::string piece;
  for (const void* memory : {view_.initial, reference()}) {
    for (std::size_t done = 0; memory != nullptr && done < bytes(); done += piece.size()) {
      piece.resize(std::min(bytes() - done, kPieceBytes));
      WARPGAUGE_CHECK(cudaMemcpy(piece.data(), static_cast<const char*>(memory) + done,
                                 piece.size(), cudaMemcpyDeviceToHost));
      hash = 31 * hash + std::hash<std::string>()(piece);
    }
  }
  return hash;
}

void Storage::set_reference(const Source& source) {
  DeviceMemory reference = allocate_device(bytes());
  produce(reference.get(), source);
  reference_ = std::move(reference);
}

const void* download(Storage& storage) {
  return storage.download();
}

}  // namespace warpgauge::detail
