#include "trace/injected/summary.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "common/json.hpp"
#include "device/cards.hpp"
#include "trace/injected/card.hpp"
#include "trace/launch_occupancy.hpp"

namespace warpgauge::detail {
namespace {

constexpr int kFormat = 2;
constexpr std::array kKindNames{"launch", "copy", "fill", "synchronisation", "allocation"};

/// A launch's record does not tell which of several kernels with one symbol it was, as with
/// Triton's variants. They then share a fingerprint, which changes if any of them does.
KernelCode joined(const std::map<std::string, KernelCode>& namesakes) {
  if (namesakes.size() == 1) return namesakes.begin()->second;
  KernelCode all;
  if (namesakes.count("") != 0) return all;
  for (const auto& [fingerprint, code] : namesakes) all.fingerprint += fingerprint;
  return all;
}

class Summary {
 public:
  explicit Summary(Books& books) : books_(books) {}

  Json whole() {
    const Costs& costs = books_.ledger.costs();
    Json json = {{"format", kFormat},
                 {"whole", account(books_.ledger.whole())},
                 {"costs",
                  {{"host_ns", costs.host_ns},
                   {"peak_memory_bytes", costs.peak_memory_bytes},
                   {"host_copies", costs.host_copies},
                   {"compilations", costs.compilations}}},
                 {"ranges", Json::object()},
                 {"has_too_many_names", books_.ledger.has_too_many_names()},
                 {"driver_version", nvidia_driver_version()},
                 {"cards", Json::array()}};
    for (auto& [name, range] : books_.ledger.ranges()) json["ranges"][name] = account(range);
    for (const auto& [index, card] : cards_) {
      json["cards"].push_back({{"name", std::string(card.name)},
                               {"uuid", nvidia_uuid(card.uuid.bytes)},
                               {"compute_capability", fmt::format("{}.{}", card.major, card.minor)},
                               {"sm_count", card.multiProcessorCount}});
    }
    return json;
  }

 private:
  Json account(Account& account) {
    Json operations = Json::array();
    for (Tally::Entry& entry : account.tally.entries()) operations.push_back(operation(entry));
    return {{"busy_ns", account.tally.busy_ns()},
            {"span_ns", account.span_ns},
            {"first_ns", account.overall.last_ns - account.overall.length_ns()},
            {"last_ns", account.overall.last_ns},
            {"visits", account.visits},
            {"operations", std::move(operations)}};
  }

  Json operation(Tally::Entry& entry) {
    Operation& sum = entry.operation;
    Json json = {{"kind", kKindNames.at(static_cast<std::size_t>(sum.kind))},
                 {"count", sum.count},
                 {"time_us", sum.time_us}};
    if (sum.bytes != 0) json["bytes"] = sum.bytes;
    if (sum.kind != Operation::Kind::launch) return json;
    KernelCode& kernel = sum.kernel;
    add_code(kernel, joined(books_.code[kernel.symbol]));
    add_occupancy(sum, card(entry.device));
    json["kernel"] = {{"name", kernel.name},
                      {"symbol", kernel.symbol},
                      {"registers", kernel.registers},
                      {"static_shared_bytes", kernel.static_shared_bytes},
                      {"local_bytes", kernel.local_bytes}};
    if (!kernel.fingerprint.empty()) json["kernel"]["fingerprint"] = kernel.fingerprint;
    if (sum.grid != Extent{}) json["grid"] = sum.grid;
    if (sum.cluster != Extent{}) json["cluster"] = sum.cluster;
    json["block"] = sum.block;
    json["dynamic_shared_bytes"] = sum.dynamic_shared_bytes;
    json["occupancy"] = sum.occupancy;
    json["occupancy_limit"] = sum.occupancy_limit;
    return json;
  }

  const cudaDeviceProp& card(std::uint32_t index) {
    if (cards_.count(index) == 0) cards_[index] = properties_of_card(static_cast<int>(index));
    return cards_[index];
  }

  Books& books_;
  std::map<std::uint32_t, cudaDeviceProp> cards_;
};

}  // namespace

std::string summary_of(Books& books) {
  return json_text(Summary(books).whole());
}

std::string summary_of_failure(const std::string& problem) {
  return json_text({{"format", kFormat}, {"problem", problem}});
}

}  // namespace warpgauge::detail
