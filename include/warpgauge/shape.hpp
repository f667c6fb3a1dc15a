#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <warpgauge/platform.hpp>

namespace warpgauge {

/// A launch's grid, block, dynamic shared memory and attributes.
class Shape {
 public:
  Shape(dim3 grid, dim3 block) : grid_(grid), block_(block) {}

  /// Dynamic shared memory that is the same for every block size.
  [[nodiscard]] Shape shared(std::size_t bytes) const {
    return shared_for([bytes](std::size_t /*threads*/) { return bytes; });
  }
  /// Dynamic shared memory in proportion to the block.
  [[nodiscard]] Shape shared_per_thread(std::size_t bytes) const {
    return shared_for([bytes](std::size_t threads) { return bytes * threads; });
  }
  /// Dynamic shared memory as any function of the threads per block. The occupancy heuristic asks
  /// it about other blocks too.
  [[nodiscard]] Shape shared_for(std::function<std::size_t(std::size_t)> bytes) const {
    Shape shape = *this;
    shape.shared_ = std::move(bytes);
    return shape;
  }

  /// Groups the blocks into clusters of this many. The grid must be a multiple of it.
  [[nodiscard]] Shape cluster(dim3 blocks) const {
    return attribute(gpu::cluster_attribute(blocks));
  }
  /// Lets the whole grid synchronise. All its blocks must fit on the GPU at once.
  [[nodiscard]] Shape cooperative() const { return attribute(gpu::cooperative_attribute()); }
  /// On CUDA, any attribute of cudaLaunchKernelEx, such as a priority or an L2 access policy.
  [[nodiscard]] Shape attribute(const gpu::LaunchAttribute& setting) const {
    Shape shape = *this;
    shape.attributes_.push_back(setting);
    return shape;
  }

  [[nodiscard]] const std::vector<gpu::LaunchAttribute>& attributes() const { return attributes_; }
  [[nodiscard]] dim3 grid() const { return grid_; }
  [[nodiscard]] dim3 block() const { return block_; }
  [[nodiscard]] std::size_t threads() const { return std::size_t{block_.x} * block_.y * block_.z; }
  [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_at(threads()); }
  [[nodiscard]] std::size_t shared_bytes_at(std::size_t threads) const {
    return shared_ ? shared_(threads) : 0;
  }

 private:
  dim3 grid_;
  dim3 block_;
  std::function<std::size_t(std::size_t)> shared_;
  std::vector<gpu::LaunchAttribute> attributes_;
};

}  // namespace warpgauge
