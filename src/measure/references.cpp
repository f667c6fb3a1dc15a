#include "measure/references.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/phases.hpp"
#include "measure/shelf.hpp"

namespace warpgauge::detail {
namespace {

// Work that is quicker than this is not worth the copies to and from the shelf.
constexpr double kLeastSeconds = 0.002;
constexpr double kSecondsPerByte = 0.6e-9;

std::string name_on_shelf(const CaseState& state, const Storage& result) {
  return fmt::format("{} {}", result.number(), state.run_name);
}

bool take_from(const Shelf& shelf, const CaseState& state, const std::vector<Storage*>& results) {
  for (Storage* result : results) {
    const auto item = shelf.find(name_on_shelf(state, *result), result->bytes());
    if (!item) return false;
    const std::size_t each = result->element().bytes;
    Source source;
    source.pieces = [&](void* piece, std::size_t first, std::size_t count, Random& /*random*/) {
      (*item)(piece, first* each, count* each);
    };
    result->set_reference(source);
  }
  return true;
}

void put_on(const Shelf& shelf, const CaseState& state, const Storage& result) {
  const auto* reference = static_cast<const char*>(result.reference());
  shelf.add(name_on_shelf(state, result), result.bytes(),
            [&](void* piece, std::size_t offset, std::size_t bytes) {
              copy_to_host(piece, reference + offset, bytes);
            });
}

}  // namespace

void provide_references(CaseState& state, const std::vector<Storage*>& results,
                        const std::function<void()>& make) {
  const auto has_one = [](const Storage* result) { return result->reference() != nullptr; };
  if (state.unchecked || std::all_of(results.begin(), results.end(), has_one)) return;
  const TimeoutPause pause(state.listener.pause_timeout);
  const Phase phase("references");
  const Shelf shelf(state.settings.shelf);
  if (state.settings.known_right && take_from(shelf, state, results)) {
    state.has_shelved_reference = true;
    return;
  }
  const Stopwatch stopwatch;
  make();
  double bytes = 0;
  for (const Storage* result : results) bytes += static_cast<double>(result->bytes());
  if (stopwatch.seconds() < kLeastSeconds + kSecondsPerByte * bytes) return;
  for (const Storage* result : results) put_on(shelf, state, *result);
}

}  // namespace warpgauge::detail
