#include <warpgauge/case.hpp>

#include <fmt/format.h>

#include <warpgauge/grid.hpp>

#include "common/block_axes.hpp"
#include "common/errors.hpp"
#include "device/persisting_l2.hpp"
#include "device/platform.hpp"
#include "measure/case_state.hpp"
#include "measure/references.hpp"

namespace warpgauge {
namespace {

using detail::BufferKind;
using detail::TimeoutPause;

/// Gives each result a reference in turn, and calls the source once all have their memory.
void produce_jointly(const std::vector<detail::Storage*>& results,
                     const detail::JointSource& source, std::vector<void*>& references) {
  if (references.size() == results.size())
    return source.write(references.data(), detail::timed_stream());
  const auto go_on = [&](void* reference) {
    references.push_back(reference);
    produce_jointly(results, source, references);
  };
  detail::Source own;
  if (source.on_device) {
    own.on_device = [&](void* reference, gpu::Stream /*stream*/) { go_on(reference); };
  } else {
    own.whole = go_on;
  }
  results[references.size()]->set_reference(own);
}

unsigned blocks_covering(std::size_t n, unsigned threads, std::size_t items_per_thread = 1) {
  try {
    return grid_size_covering(n, threads, items_per_thread);
  } catch (const std::out_of_range& error) {
    throw detail::Skip(fmt::format("cannot launch: {}", error.what()));
  }
}

}  // namespace

detail::CaseState& detail::state_of(Case& described) {
  return *described.state_;
}

const Parameters& Case::parameters() const {
  return state_->parameters;
}

const gpu::DeviceProperties& Case::device() const {
  return state_->device;
}

dim3 Case::block() const {
  const detail::BlockAxes axes = detail::launch_block_axes(parameters());
  if (axes == detail::BlockAxes{}) return {get<unsigned>("block")};  // throws, naming the axis
  const auto extent = [&](const std::string& axis) {
    return axis.empty() ? 1 : get<unsigned>(axis);
  };
  return {extent(axes[0]), extent(axes[1]), extent(axes[2])};
}

Shape Case::cover(std::size_t x, std::size_t y, std::size_t z) const {
  const dim3 threads = block();
  return {
      {blocks_covering(x, threads.x), blocks_covering(y, threads.y), blocks_covering(z, threads.z)},
      threads};
}

Shape Case::cover_items(std::size_t n, std::size_t items_per_thread) const {
  const dim3 threads = block();
  return {blocks_covering(n, threads.x * threads.y * threads.z, items_per_thread), threads};
}

const detail::StorageView& Case::acquire(BufferKind kind, detail::Element element,
                                         std::size_t count, const detail::Source& source) {
  const std::size_t position = state_->buffers.size();
  detail::Storage* storage = state_->store.find(position, kind, element, count);
  if (storage == nullptr) {
    const TimeoutPause pause(state_->listener.pause_timeout);
    storage = &state_->store.create(position, kind, element, count, source);
  }
  // The body, and a reference in it, may read the buffer before the first sample is prepared.
  storage->restore(detail::timed_stream());
  if (kind == BufferKind::scratch) storage->fill_bytes(0, detail::timed_stream());
  state_->buffers.push_back(storage);
  return storage->view();
}

void* Case::keep(const std::type_info& maker, const std::function<std::shared_ptr<void>()>& make) {
  std::shared_ptr<void>& kept = state_->store.kept(state_->kept_objects++, maker);
  if (!kept) {
    const TimeoutPause pause(state_->listener.pause_timeout);
    kept = make();
  }
  return kept.get();
}

void Case::add_kernel(const void* kernel, const Shape& shape) {
  const gpu::KernelAttributes attributes = detail::attributes_of(kernel);
  state_->describe_launch(kernel, attributes, shape);
  detail::permit_launch(kernel, attributes, shape);
}

void Case::add_launch(const void* kernel, const Shape& shape, std::vector<void*> arguments,
                      const std::shared_ptr<void>& argument_owner) {
  add_kernel(kernel, shape);
  if (detail::asks_to_persist(shape)) state_->may_persist = true;
  const dim3 grid = shape.grid();
  detail::Launch launch{
      kernel, grid, shape.block(), shape.shared_bytes(), shape.attributes(), std::move(arguments)};
  const bool empty = grid.x == 0 || grid.y == 0 || grid.z == 0;
  state_->steps.emplace_back(
      [launch = std::move(launch), empty, argument_owner](gpu::Stream stream) mutable {
        return empty ? gpu::kSuccess : detail::queue_launch(launch, stream);
      });
}

void Case::add_real_argument(double value) {
  state_->real_arguments.push_back(value);
}

void Case::run(Work work) {
  state_->steps.push_back(std::move(work));
  state_->has_callable = true;
  state_->may_persist = true;
}

void Case::reset(Work work) {
  state_->resets.push_back(std::move(work));
}

void Case::add_expectation(detail::Storage& result, const detail::Source& source,
                           std::optional<detail::Criterion> asked) {
  detail::AskedCheck check;
  if (asked) check = {asked->tolerance.absolute, asked->tolerance.relative, asked->relative_norm};
  detail::provide_references(*state_, {&result}, [&] { result.set_reference(source); });
  state_->expect(result, source, check);
}

void Case::add_expectations(const std::vector<detail::Storage*>& results,
                            const detail::JointSource& source,
                            std::optional<detail::Criterion> asked) {
  if (state_->unchecked) return;
  detail::provide_references(*state_, results, [&] {
    std::vector<void*> references;
    produce_jointly(results, source, references);
  });
  for (detail::Storage* result : results) add_expectation(*result, {}, asked);
}

void Case::bytes(double count) {
  state_->declared_bytes = count;
}

void Case::flops(double count) {
  state_->outcome.amounts.flops = count;
}

void Case::items(double count) {
  state_->outcome.amounts.items = count;
}

void Case::counter(const std::string& name, double value) {
  state_->outcome.counters[name] = value;
}

void Case::skip(const std::string& reason) {
  throw detail::Skip(reason);
}

}  // namespace warpgauge
