#include "session.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "common/errors.hpp"
#include "device/resources.hpp"
#include "results/console.hpp"
#include "results/document.hpp"
#include "runner/context.hpp"
#include "runner/doubts.hpp"
#include "runner/publisher.hpp"
#include "runner/worker.hpp"
#include "sweep/expand.hpp"

namespace warpgauge::python {
namespace {

/// The supervisor acts on these, and a session has none.
constexpr std::array<std::string_view, 8> kScriptFlags = {
    "--balance-by",    "--benchmark_filter", "--benchmark_list_tests",
    "--benchmark_out", "--devices",          "--out-dir",
    "--shard",         "--timeout"};

detail::Options options_from(const std::vector<std::string>& flags) {
  // The process is the user's, so its allocators are left alone.
  std::vector<const char*> argv = {"", "--in-process", "--plain-buffers"};
  for (const std::string& flag : flags) {
    const std::string name = flag.substr(0, flag.find('='));
    if (std::count(kScriptFlags.begin(), kScriptFlags.end(), name) != 0)
      throw detail::UsageError(name + " works only in a script that calls main()");
    argv.push_back(flag.c_str());
  }
  auto options = detail::parse_options(static_cast<int>(argv.size()), argv.data());
  if (!options) throw detail::UsageError("these flags measure nothing");
  options->settings.count_memory = options->counts;
  return *options;
}

/// 0 where there is none, for the worker to say why.
int current_device() {
  int device = 0;
  detail::forget(cudaGetDevice(&device));
  return device;
}

}  // namespace

Session::Session(const std::vector<std::string>& flags) : options_(options_from(flags)) {
  results_.completed = true;
}

void Session::measure(const std::vector<detail::Definition>& definitions) {
  auto& own = definitions_.emplace_back(definitions.begin(), definitions.end());
  // A body holds on to the arrays that it uses.
  const std::shared_ptr<void> until_return(nullptr, [&](void* /*nothing*/) {
    for (detail::Definition& each : own) each.bodies.clear();
  });
  detail::Plan plan;
  plan.configurations = detail::expand(own, options_.axes);

  const int device = current_device();
  if (results_.context.value("gpu_index", device) != device)
    throw detail::UsageError("one result holds one GPU, and the current device has changed");
  const auto worker = detail::make_local_worker(device, detail::make_gpu_backend());
  if (results_.context.empty()) results_.context = detail::run_context(options_, plan);
  results_.context.update(worker->start([] {}));
  results_.context["gpu_index"] = device;

  detail::Doubts doubts;
  for (const detail::Configuration& configuration : plan.configurations) {
    const detail::RunSettings settings = options_.settings_for(configuration);
    detail::Entry entry{configuration, settings.cache};
    last_ = doubts.settle(configuration, settings, [&](const auto& now, bool /*afresh*/) {
      return worker->usable() ? std::optional(worker->measure(configuration, now)) : std::nullopt;
    });
    entry.rows.push_back(last_);
    last_entry_ = &add(std::move(entry));
    if (!worker->usable()) break;
  }
}

detail::Entry& Session::add(detail::Entry entry) {
  auto& workloads = results_.workloads;
  const std::string name = entry.configuration.workload_name();
  const auto found = std::find_if(workloads.rbegin(), workloads.rend(), [&](const auto& each) {
    return each.first().workload_name() == name;
  });
  return (found == workloads.rend() ? workloads.emplace_back() : *found)
      .entries.emplace_back(std::move(entry));
}

void Session::fail_last(const std::string& message) {
  if (last_entry_ == nullptr || last_.status != detail::Status::measured) return;
  last_ = detail::unmeasured_row(detail::Status::failed, message, last_.process_id);
  last_entry_->rows = {last_};
}

void Session::require_measured() const {
  if (last_.status == detail::Status::skipped) throw detail::Skip(last_.message);
  if (last_.status == detail::Status::failed) throw std::runtime_error(last_.message);
}

std::string Session::document() const {
  return detail::document_json(detail::build_document(results_, "us"));
}

std::string Session::table() const {
  return detail::console_report(results_, options_.time_unit);
}

std::string Session::save(const std::string& directory, const std::string& suffix) const {
  detail::Options options = options_;
  options.out_dir = directory;
  options.file_suffix = suffix;
  detail::Publisher publisher(options);
  publisher.save(results_, true);
  return publisher.path_in_out_dir(results_).string();
}

}  // namespace warpgauge::python
