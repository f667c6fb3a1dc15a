#include "trace/ledger.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

namespace warpgauge::detail {

void Stretch::cover(const Activity& activity) {
  first_ns = std::min(first_ns, activity.start_ns);
  last_ns = std::max(last_ns, activity.end_ns);
}

Ledger::Ledger(std::string selection) : selection_(std::move(selection)) {
  if (selection_.empty()) open_[&whole_].depth = 1;
  // For an activity whose call was not seen.
  note_call(0);
}

Account* Ledger::enter(const std::string& name) {
  const bool is_selected =
      !selection_.empty() &&
      (name == selection_ || fnmatch(selection_.c_str(), name.c_str(), 0) == 0);
  if (!is_selected && ranges_.size() >= kMostNames && ranges_.count(name) == 0) {
    has_too_many_names_ = true;
    return nullptr;
  }
  Account* account = is_selected ? &whole_ : &ranges_[name];
  has_changed_ |= open_[account].depth++ == 0;
  set_memory(memory_bytes_);
  return account;
}

void Ledger::leave(Account* account) {
  if (account == nullptr || --open_[account].depth > 0) return;
  open_.erase(account);
  if (account == &whole_) costs_.host_ns = open_host_ns_;
  has_changed_ = true;
}

void Ledger::note_call(std::uint32_t call) {
  latest_call_ = std::max(latest_call_, unwrapped(call));
  costs_.host_ns = open_host_ns_;
  if (!std::exchange(has_changed_, false)) return;
  Period period{latest_call_, {}};
  if (is_whole_open()) {
    for (auto& [account, open] : open_) {
      if (!open.visit) {
        open.visit =
            std::make_shared<Visit>(Visit{account, account == &whole_ || account->visits > 0});
        ++account->visits;
      }
      period.visits.push_back(open.visit);
    }
  }
  if (!periods_.empty() && periods_.back().visits == period.visits) return;
  if (periods_.size() == kMostPeriods) periods_.pop_front();
  periods_.push_back(std::move(period));
}

void Ledger::count(Operation::Kind kind) {
  if (!is_whole_open()) return;
  for (auto& [account, open] : open_) account->tally.count(kind);
}

void Ledger::count_compilation() {
  if (is_whole_open()) ++costs_.compilations;
}

void Ledger::add(const Activity& activity) {
  const auto next = std::upper_bound(
      periods_.begin(), periods_.end(), unwrapped(activity.call),
      [](std::int64_t call, const Period& period) { return call < period.first_call; });
  if (next == periods_.begin() || activity.start_ns == 0 || activity.end_ns < activity.start_ns) {
    ++unusable_;
    return;
  }
  for (const auto& visit : std::prev(next)->visits) {
    Account& account = *visit->account;
    account.tally.add(activity);
    if (&account == &whole_ && activity.involves_host) ++costs_.host_copies;
    account.overall.cover(activity);
    if (!visit->counts_waits) continue;
    account.span_ns -= visit->stretch.length_ns();
    visit->stretch.cover(activity);
    account.span_ns += visit->stretch.length_ns();
  }
}

void Ledger::set_host_time(std::uint64_t ns) {
  if (is_whole_open()) open_host_ns_ += ns - host_time_ns_;
  host_time_ns_ = ns;
}

void Ledger::set_memory(std::int64_t bytes) {
  memory_bytes_ = bytes;
  if (is_whole_open()) costs_.peak_memory_bytes = std::max(costs_.peak_memory_bytes, bytes);
}

std::int64_t Ledger::unwrapped(std::uint32_t call) const {
  return latest_call_ + static_cast<std::int32_t>(call - static_cast<std::uint32_t>(latest_call_));
}

}  // namespace warpgauge::detail
