#include "measure/placement.hpp"

#include <algorithm>
#include <utility>

#include "common/errors.hpp"
#include "common/phases.hpp"

namespace warpgauge::detail {
namespace {

// Over more pages than this, their differences average out by themselves.
constexpr std::size_t kLargestMovingBytes = std::size_t{256} << 20;
constexpr std::size_t kMostSpareBytes = std::size_t{2} << 30;
// Of the free memory, for anything that the work does not need.
constexpr std::size_t kSpareDivisor = 4;
constexpr std::size_t kMostPlaces = 32;
// Without gaps, buffers would lie at the same distances from each other in every process.
constexpr std::size_t kLongestGapPages = 15;
// The spacer takes at most this share of the card.
constexpr std::size_t kSpacerDivisor = 128;

}  // namespace

std::size_t Region::spare_bytes() const {
  std::size_t bytes = staging_ ? bytes_ : 0;
  for (const Pages& gap : gaps_) bytes += gap.bytes();
  for (std::size_t i = 1; i < places_.size(); ++i) bytes += places_[i].bytes();
  return bytes;
}

void Region::open_to_peers() {
  if (addresses_) addresses_->open_to(Peers::all);
}

void Region::drop_spares() {
  gaps_.clear();
  staging_.reset();
  if (places_.empty()) return;
  std::swap(places_.front(), places_[std::exchange(current_place_, 0)]);
  places_.resize(1);
}

Placement::Placement(int device, std::size_t card_bytes)
    : device_(device), card_bytes_(card_bytes), page_bytes_(page_bytes(device)) {
  if (page_bytes_ != 0) spacer_ = random_gap(card_bytes_ / kSpacerDivisor / page_bytes_);
}

Pages Placement::random_gap(std::size_t most_pages) {
  return {device_,
          page_bytes_ * std::uniform_int_distribution<std::size_t>(0, most_pages)(random_)};
}

void Placement::shift() {
  economize();
  economizing_ = false;
  if (page_bytes_ != 0) spacer_ = random_gap(card_bytes_ / kSpacerDivisor / page_bytes_);
  // Small allocations share a page, and this moves them within it.
  constexpr std::size_t kSharedBelowBytes = std::size_t{1} << 20;
  small_spacer_ = try_allocate_device(random_() % kSharedBelowBytes);
}

void Placement::shift_globals() {
  // Together they reach any KiB of a MiB, in few sizes: the driver keeps on disk what it compiles.
  constexpr std::size_t kSteps = 32;
  for (const std::size_t step_bytes : {std::size_t{1} << 10, kSteps << 10})
    spacers_of_globals_.push_back(take_room_of_globals(step_bytes * (1 + random_() % kSteps)));
}

void Placement::economize() {
  spacer_ = {};
  small_spacer_.reset();
  economizing_ = true;
}

bool Placement::can_spare(std::size_t bytes) const {
  return !economizing_ && bytes <= free_device_bytes() / kSpareDivisor;
}

bool Placement::add_place(Region& region) {
  region.gaps_.push_back(random_gap(kLongestGapPages));
  Pages pages(device_, (region.bytes_ + page_bytes_ - 1) / page_bytes_ * page_bytes_);
  if (!pages) return false;
  region.places_.push_back(std::move(pages));
  return true;
}

std::unique_ptr<Region> Placement::allocate(std::size_t bytes, bool may_move) {
  auto region = std::make_unique<Region>();
  region->bytes_ = bytes;
  if (page_bytes_ != 0 && !economizing_) {
    if (may_move && can_move_pages() && bytes <= kLargestMovingBytes && add_place(*region)) {
      region->addresses_ = reserve_addresses(device_, region->places_[0].bytes());
      region->addresses_->map(region->places_[0]);
      region->open_to_peers();
      return region;
    }
    if (bytes >= page_bytes_) region->gaps_.push_back(random_gap(kLongestGapPages));
  }
  region->plain_ = allocate_device(bytes);
  return region;
}

std::size_t Placement::places_for(const std::vector<Region*>& regions) const {
  std::size_t bytes_a_place = 0;
  std::size_t available = free_device_bytes();
  for (const Region* region : regions) {
    if (!region->addresses_) continue;
    bytes_a_place += region->places_[0].bytes() + kLongestGapPages * page_bytes_ / 2;
    available += region->spare_bytes();
  }
  if (bytes_a_place == 0) return 0;
  return std::min(kMostPlaces,
                  std::min(kMostSpareBytes, available / kSpareDivisor) / bytes_a_place);
}

void Placement::move(std::vector<Region*> regions, std::size_t places) {
  const Phase phase("pages");
  const auto stays = [](Region* region) {
    if (region->addresses_ && !region->staging_)
      region->staging_ = try_allocate_device(region->bytes_);
    return !region->staging_;
  };
  regions.erase(std::remove_if(regions.begin(), regions.end(), stays), regions.end());
  std::shuffle(regions.begin(), regions.end(), random_);
  for (const Region* region : regions)
    queue_copy(region->staging_.get(), region->start(), region->bytes_, timed_stream());
  wait_for_device("moving the buffers");
  for (Region* region : regions) {
    const bool added = region->places_.size() < places && add_place(*region);
    const std::size_t count = region->places_.size();
    region->current_place_ = added ? count - 1 : region->next_places_.draw(count, random_);
    region->addresses_->map(region->places_[region->current_place_]);
    region->addresses_->open_to(Peers::in_use);
  }
  for (const Region* region : regions)
    queue_copy(region->start(), region->staging_.get(), region->bytes_, timed_stream());
}

}  // namespace warpgauge::detail
