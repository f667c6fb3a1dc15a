#include "sweep/configuration.hpp"

#include <algorithm>
#include <utility>

namespace warpgauge::detail {

std::string path_of(const Parameters& parameters) {
  std::string path;
  for (const Setting& setting : parameters) path += "/" + setting.axis + ":" + setting.value.text();
  return path;
}

Parameters Configuration::parameters() const {
  Parameters all = workload;
  for (const Setting& setting : tuning) all.set(setting.axis, setting.value);
  return all;
}

std::string Configuration::workload_name() const {
  return definition->name + path_of(workload);
}

std::string Configuration::base_name() const {
  return workload_name() + path_of(tuning);
}

bool Configuration::allowed() const {
  const Parameters all = parameters();
  return std::all_of(definition->restrictions.begin(), definition->restrictions.end(),
                     [&](const auto& allows) { return allows(all); });
}

bool Configuration::shipped_on(const std::string& gpu_name) const {
  const auto applies = [&](const Selector& selector) {
    return gpu_name.find(selector.label) != std::string::npos &&
           std::all_of(selector.settings.begin(), selector.settings.end(), [&](const Setting& s) {
             const Value* own = workload.find(s.axis);
             return own == nullptr || *own == s.value;
           });
  };
  const auto specificity = [](const Selector& selector) {
    return std::pair(selector.label.size(), selector.settings.size());
  };
  const Selector* winner = nullptr;
  for (const Selector& selector : definition->shipped) {
    if (applies(selector) && (winner == nullptr || specificity(selector) >= specificity(*winner))) {
      winner = &selector;
    }
  }
  return winner != nullptr && parameters().includes(winner->settings);
}

std::vector<std::string> Configuration::marks() const {
  std::vector<std::string> labels;
  for (const Selector& mark : definition->marks) {
    if (parameters().includes(mark.settings)) labels.push_back(mark.label);
  }
  return labels;
}

}  // namespace warpgauge::detail
