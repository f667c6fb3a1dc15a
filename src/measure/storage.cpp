#include "measure/storage.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/errors.hpp"
#include "common/phases.hpp"
#include "device/content_kernels.hpp"
#include "measure/guards.hpp"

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
  const bool integer = element.encoding == Encoding::signed_integer ||
                       element.encoding == Encoding::unsigned_integer;
  return integer ? Uniform{0, 100} : Uniform{-1, 1};
}

}  // namespace

Storage::Storage(BufferKind kind, Element element, std::size_t count, const Source& source,
                 std::size_t number, Placement& placement, bool may_move)
    : kind_(kind), element_(element), number_(number) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element.bytes) {
    throw Skip(fmt::format("does not fit in GPU memory: {} elements", count));
  }
  view_.owner = this;
  view_.count = count;
  // Memory whose pages change would hide its true size from compute-sanitizer.
  region_ = placement.allocate(bytes() + 2 * guard_bytes(), may_move && guard_bytes() != 0);
  view_.device = region_->start() + guard_bytes();
  write_guards(view_.device, bytes(), number_);
  if (kind == BufferKind::inout) pristine_ = allocate_device(bytes());
  if (kind == BufferKind::inout || kind == BufferKind::input) {
    void* initial = pristine_ ? pristine_.get() : view_.device;
    produce(initial, source);
    view_.initial = initial;
  }
}

Storage::Storage(BufferKind kind, Element element, std::size_t count, std::size_t number,
                 std::function<void*()> locate)
    : kind_(kind), element_(element), number_(number), locate_(std::move(locate)) {
  view_.owner = this;
  view_.count = count;
  if (kind != BufferKind::inout) return;
  pristine_ = allocate_device(bytes());
  Source current;
  current.on_device = [this](void* copy, gpu::Stream stream) {
    queue_copy(copy, memory(), bytes(), stream);
  };
  produce(pristine_.get(), current);
  view_.initial = pristine_.get();
}

void Storage::produce(void* destination, const Source& source) const {
  if (source.on_device) {
    queue_fill(destination, 0, bytes(), timed_stream());
    wait_for_device("clearing a buffer");  // the function may use a stream of its own
    source.on_device(destination, timed_stream());
  } else if (source.whole) {
    const HostMemory host = allocate_host(bytes());
    std::memset(host.get(), 0, bytes());
    source.whole(host.get());
    copy_to_device(destination, host.get(), bytes());
  } else if (source.pieces) {
    const std::size_t piece = std::max<std::size_t>(kPieceBytes / element_.bytes, 1);
    const HostMemory host = allocate_host(piece * element_.bytes);
    Random random(number_);
    for (std::size_t first = 0; first < view_.count; first += piece) {
      const std::size_t count = std::min(piece, view_.count - first);
      source.pieces(host.get(), first, count, random);
      copy_to_device(static_cast<char*>(destination) + first * element_.bytes, host.get(),
                     count * element_.bytes);
    }
  } else {
    queue_random_fill(destination, element_, view_.count,
                      source.uniform.value_or(default_range(element_)), number_);
  }
  wait_for_device("making an input or a reference");
}

void Storage::restore(gpu::Stream stream) const {
  if (kind_ == BufferKind::zeroed) fill_bytes(0, stream);
  if (kind_ == BufferKind::inout) {
    queue_copy(memory(), view_.initial, bytes(), stream);
  }
}

void Storage::fill_bytes(int byte, gpu::Stream stream) const {
  queue_fill(memory(), byte, bytes(), stream);
}

const void* Storage::download() {
  if (!has_contents()) throw std::invalid_argument("host() needs an input or in/out buffer");
  host_ = allocate_host(bytes());
  copy_to_host(host_.get(), view_.initial, bytes());
  view_.host = host_.get();
  return view_.host;
}

std::size_t Storage::fingerprint() const {
  std::size_t hash = 0;
  std::string piece;
  for (const void* memory : {view_.initial, reference()}) {
    for (std::size_t done = 0; memory != nullptr && done < bytes(); done += piece.size()) {
      piece.resize(std::min(bytes() - done, kPieceBytes));
      copy_to_host(piece.data(), static_cast<const char*>(memory) + done, piece.size());
      hash = 31 * hash + std::hash<std::string>()(piece);
    }
  }
  return hash;
}

void Storage::set_reference(const Source& source) {
  const Phase phase("references");
  DeviceMemory reference = allocate_device(bytes());
  produce(reference.get(), source);
  reference_ = {reference.release(), Erase{bytes()}};
  reference_scale_.reset();
}

void Storage::Erase::operator()(void* reference) const {
  const DeviceMemory owner(reference);
  try {
    queue_fill(reference, 0xff, bytes, timed_stream());
  } catch (const CudaError& lost_context) {
    forget(lost_context.code());  // The fault that lost it is reported already.
  }
}

Scale Storage::reference_scale(Scratch& sums) {
  if (!is_real(element_) || view_.count == 0) return {};
  if (!reference_scale_) {
    auto* on_device = static_cast<Magnitude*>(sums.at_least(sizeof(Magnitude)));
    queue_fill(on_device, 0, sizeof(Magnitude), timed_stream());
    queue_magnitude(reference(), element_, view_.count, on_device);
    Magnitude found{};
    copy_to_host(&found, on_device, sizeof(found));
    reference_scale_ = {std::sqrt(found.sum_of_squares / static_cast<double>(view_.count)),
                        found.largest};
  }
  return *reference_scale_;
}

Input Storage::as_input() const {
  return {pristine_ ? Input::Role::initial : Input::Role::declared, name_,
          pristine_ ? pristine_.get() : view_.device, element_, view_.count};
}

const void* download(Storage& storage) {
  return storage.download();
}

void set_name(Storage& storage, const std::string& name) {
  storage.set_name(name);
}

}  // namespace warpgauge::detail
