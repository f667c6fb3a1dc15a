#include "measure/inputs.hpp"

#include <algorithm>
#include <iterator>

#include "device/content_kernels.hpp"

namespace warpgauge::detail {

std::vector<std::uint64_t> checksums(const std::vector<Bytes>& ranges, Scratch& sums) {
  std::vector<std::uint64_t> found(ranges.size());
  if (ranges.empty()) return found;
  const std::size_t bytes = found.size() * sizeof(found[0]);
  auto* on_device = static_cast<unsigned long long*>(sums.at_least(bytes));
  queue_fill(on_device, 0, bytes, timed_stream());
  for (std::size_t i = 0; i < ranges.size(); ++i)
    queue_checksum(ranges[i].start, ranges[i].count, on_device + i);
  copy_to_host(found.data(), on_device, bytes, "a checksum");
  return found;
}

std::shared_ptr<void> RoomForInputs::take(std::size_t position, std::size_t bytes) {
  const auto earlier = kept_.find(position);
  if (earlier != kept_.end() && earlier->second.bytes >= bytes) return earlier->second.memory;
  kept_.erase(position);
  std::shared_ptr<void> memory = try_allocate_device(bytes);
  if (memory && placement_.can_spare(kept_bytes() + bytes)) kept_[position] = {memory, bytes};
  return memory;
}

std::size_t RoomForInputs::kept_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [position, kept] : kept_) bytes += kept.bytes;
  return bytes;
}

OtherValues::OtherValues(const std::vector<Input>& inputs, RoomForInputs& room, Scratch& sums) {
  wait_for_device("the launch");
  // All are saved before any is changed, since they may overlap.
  std::vector<const Input*> saved_inputs;
  std::vector<Bytes> ranges;
  for (const Input& input : inputs) {
    const std::size_t bytes = input.bytes().count;
    const std::shared_ptr<void> copy = room.take(saved_.size(), bytes);
    if (!copy) continue;
    queue_copy(copy.get(), input.memory, bytes, timed_stream());
    saved_.emplace_back(copy.get(), Restore{input.memory, bytes, copy});
    saved_inputs.push_back(&input);
    ranges.push_back(input.bytes());
  }
  const std::vector<std::uint64_t> before = checksums(ranges, sums);
  for (std::size_t i = 0; i < saved_.size(); ++i) {
    const Input& input = *saved_inputs[i];
    if (input.other != nullptr) {
      queue_copy(input.memory, input.other, input.bytes().count, timed_stream());
    } else {
      queue_other_values(input.memory, saved_[i].get(), input.element, input.count);
    }
  }
  differ_ = checksums(ranges, sums) != before;
}

void OtherValues::Restore::operator()(void* saved) const {
  try {
    wait_for_device("the launch");
    queue_copy(memory, saved, bytes, timed_stream());
    wait_for_device("restoring an input");
  } catch (const CudaError& lost_context) {
    forget(lost_context.code());  // The next call meets it again, and reports it.
  }
}

std::vector<Input> changeable(const std::vector<Input>& inputs) {
  std::vector<Input> safest;
  std::copy_if(inputs.begin(), inputs.end(), std::back_inserter(safest),
               [](const Input& input) { return is_real(input.element) || input.other != nullptr; });
  return safest.empty() ? inputs : safest;
}

}  // namespace warpgauge::detail
