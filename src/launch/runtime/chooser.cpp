#include "launch/runtime/chooser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include <warpgauge/occupancy.hpp>

#include "common/launch_limits.hpp"
#include "launch/support/environment.hpp"

namespace warpgauge::detail {
namespace {

/// Each costs a compilation, and a mistake in the source fails them all.
constexpr std::size_t kMaxFailedRecords = 3;

std::string text_of(const Parameters& configuration) {
  std::string text;
  for (const Setting& setting : configuration) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", setting.axis, setting.value.text());
  }
  return text;
}

/// The defaults, with those of `settings` that the kernel has. "4" becomes the declared 4.
Parameters completed(const KernelSpec& spec, const Parameters& settings) {
  Parameters configuration = default_configuration(spec);
  for (const Tunable& tunable : spec.tunables) {
    if (const Value* value = settings.find(tunable.name)) {
      const auto declared = std::find(tunable.values.begin(), tunable.values.end(), *value);
      configuration.set(tunable.name, declared == tunable.values.end() ? *value : *declared);
    }
  }
  return configuration;
}

std::size_t tunables_named(const KernelSpec& spec, const Parameters& settings) {
  return std::count_if(spec.tunables.begin(), spec.tunables.end(),
                       [&](const Tunable& each) { return settings.find(each.name) != nullptr; });
}

}  // namespace

Chooser::Chooser(const KernelSpec& spec, const std::optional<Parameters>& fixed,
                 std::optional<Wisdom> wisdom)
    : spec_(spec), wisdom_(std::move(wisdom)), source_hash_(source_hash(spec.source.text)) {
  if (!fixed) return;
  fixed_ = completed(spec, *fixed);
  for (const Setting& setting : *fixed) {
    if (fixed_->find(setting.axis) == nullptr) {
      throw std::invalid_argument(fmt::format("{} has no tunable '{}'", spec.name, setting.axis));
    }
  }
}

LaunchPlan Chooser::choose(int device, const ProblemSize& problem, const ArgumentView& arguments) {
  const Job job{devices_.try_emplace(device, device).first->second, problem, arguments};
  if (fixed_) return plan(job, {*fixed_, ChosenBy::caller, "the caller's configuration", {}});

  std::string why_not;
  if (std::optional<LaunchPlan> tuned = from_wisdom(job, why_not)) return std::move(*tuned);

  const Tunable* block = block_tunable(spec_);
  if (block != nullptr && !block->default_declared) {
    if (const std::optional<Parameters> best = by_occupancy(job, *block)) {
      return plan(job, {*best, ChosenBy::occupancy, "the occupancy heuristic: " + why_not, {}});
    }
  }
  return plan(job,
              {default_configuration(spec_), ChosenBy::defaults, "the defaults: " + why_not, {}});
}

std::optional<LaunchPlan> Chooser::from_wisdom(const Job& job, std::string& why_not) {
  if (!wisdom_) wisdom_ = Wisdom::load(spec_.key);
  for (const std::string& warning : wisdom_->warnings()) warn_once(warning);

  std::set<std::string> failed;
  WisdomQuery query;
  query.device_name = job.device.properties.name;
  query.compute_capability = job.device.architecture();
  std::transform(job.problem.begin(), job.problem.end(), query.problem_size.begin(), [](auto size) {
    return std::min<std::uint64_t>(size, std::numeric_limits<std::int64_t>::max());
  });
  query.source_hash = source_hash_;
  if (!headers_hash_) headers_hash_ = headers_hash(spec_);
  query.headers_hash = *headers_hash_;
  query.usable = [&](const Parameters& settings) {
    if (tunables_named(spec_, settings) == 0) return false;
    const Parameters configuration = completed(spec_, settings);
    if (const auto cause = refusal(spec_, configuration, job.device.attributes)) {
      warn_once(fmt::format("the wisdom of {} has {}, which is passed over: {}", spec_.key,
                            text_of(configuration), *cause));
      return false;
    }
    return assertions_hold(spec_, configuration, job.problem, job.arguments,
                           job.device.attributes) &&
           (failed.empty() || failed.count(text_of(configuration)) == 0);
  };

  while (failed.size() < kMaxFailedRecords) {
    const WisdomChoice record = wisdom_->select(query);
    if (!record) {
      why_not = record.reason;
      return std::nullopt;
    }
    const Parameters configuration = completed(spec_, record.configuration);
    const auto pass_over = [&](const std::exception& error) {
      warn_once(fmt::format("{}:{}: skipped: {}", record.file, record.line, error.what()));
      failed.insert(text_of(configuration));
    };
    try {
      LaunchPlan chosen = plan(job, {configuration, ChosenBy::wisdom, record.reason, record});
      if (!record.warning.empty()) warn_once(record.warning);
      const bool complete = tunables_named(spec_, record.configuration) == spec_.tunables.size();
      chosen.tuned = record.match == WisdomMatch::same_gpu && record.same_size && complete &&
                     record.warning.empty();
      if (!complete) {
        warn_once(fmt::format("{} lacks some tunables of {}, which keep their defaults",
                              record.file, spec_.name));
      }
      return chosen;
    } catch (const CompileError& error) {
      pass_over(error);
    } catch (const std::invalid_argument& error) {
      pass_over(error);
    }
  }
  why_not = "the best records of the wisdom cannot launch";
  return std::nullopt;
}

std::optional<Parameters> Chooser::by_occupancy(const Job& job, const Tunable& block) {
  struct Candidate {
    Parameters configuration;
    Geometry shape;
    double occupancy = 0;
  };
  std::vector<Candidate> candidates;
  for (const Value& threads : block.values) {
    const Parameters configuration = completed(spec_, {{block.name, threads}});
    if (!suits(job, configuration)) continue;
    candidates.push_back({configuration, geometry(spec_, configuration, job.problem, job.arguments,
                                                  job.device.attributes)});
  }
  if (candidates.empty()) return std::nullopt;

  // One compilation stands for all. Its launch bounds may be its own block size, so they are
  // lifted.
  Parameters first = candidates.front().configuration;
  cudaFuncAttributes kernel = variant(job.device, first).attributes();
  kernel.maxThreadsPerBlock = job.device.properties.maxThreadsPerBlock;
  kernel.maxDynamicSharedSizeBytes =
      static_cast<int>(dynamic_shared_limit(kernel, job.device.properties));
  for (Candidate& each : candidates) {
    if (each.shape.block.x == 0) continue;
    each.occupancy =
        occupancy_at(kernel, job.device.properties, each.shape.block.x, each.shape.shared_bytes)
            .fraction;
  }
  std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
    return std::pair(a.occupancy, a.shape.block.x) > std::pair(b.occupancy, b.shape.block.x);
  });

  for (const Candidate& each : candidates) {
    try {
      variant(job.device, each.configuration).check_fits(each.shape);
      return each.configuration;
    } catch (const CompileError& error) {
      log(LogLevel::debug, error.what());
    } catch (const std::invalid_argument& error) {
      log(LogLevel::debug, error.what());
    }
  }
  return first;
}

LaunchPlan Chooser::plan(const Job& job, KernelChoice choice) {
  const DeviceAttributes& device = job.device.attributes;
  if (const std::optional<std::string> cause = refusal(spec_, choice.configuration, device)) {
    throw std::invalid_argument(fmt::format("cannot launch {} with {}: {}", spec_.name,
                                            text_of(choice.configuration), *cause));
  }
  const KernelVariant& chosen = variant(job.device, choice.configuration);
  const Geometry shape = geometry(spec_, choice.configuration, job.problem, job.arguments, device);
  chosen.check_fits(shape);
  log(LogLevel::debug,
      fmt::format("{} uses {}: {}", spec_.key, text_of(choice.configuration), choice.reason));
  return {&chosen, std::move(choice), job.problem, shape};
}

bool Chooser::suits(const Job& job, const Parameters& configuration) const {
  return allowed(spec_, configuration, job.device.attributes) &&
         assertions_hold(spec_, configuration, job.problem, job.arguments, job.device.attributes);
}

const KernelVariant& Chooser::variant(const LaunchDevice& device, const Parameters& configuration) {
  return variants_
      .try_emplace({device.ordinal, text_of(configuration)}, spec_, configuration, device)
      .first->second;
}

void Chooser::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) log(LogLevel::warn, message);
}

}  // namespace warpgauge::detail
