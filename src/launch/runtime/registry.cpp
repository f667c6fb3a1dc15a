#include <warpgauge/launch/registry.hpp>

#include <map>
#include <mutex>

#include <warpgauge/launch/pragma.hpp>

namespace warpgauge {

struct KernelRegistry::Kernels {
  std::recursive_mutex mutex;  // a description may ask for another kernel
  std::map<std::string, WisdomKernel> described;
  std::map<std::string, WisdomKernel> parsed;

  WisdomKernel find_or_add(std::map<std::string, WisdomKernel>& known, const std::string& key,
                           const std::function<KernelBuilder()>& describe) {
    const std::lock_guard lock(mutex);
    const auto found = known.find(key);
    return (found != known.end() ? found : known.emplace(key, describe()).first)->second;
  }
};

KernelRegistry::KernelRegistry() : kernels_(std::make_unique<Kernels>()) {}
KernelRegistry::~KernelRegistry() = default;

WisdomKernel KernelRegistry::get(const std::string& descriptor,
                                 const std::function<KernelBuilder()>& describe) {
  return kernels_->find_or_add(kernels_->described, descriptor, describe);
}

WisdomKernel KernelRegistry::pragma(const std::string& name, const KernelSource& source,
                                    const Values& template_args) {
  std::string key = name + '\0' + source.name() + '\0' + source.code().value_or("");
  for (const Value& argument : template_args) key.append(1, '\0').append(argument.text());
  return kernels_->find_or_add(kernels_->parsed, key,
                               [&] { return pragma_kernel(name, source, template_args); });
}

KernelRegistry& default_registry() {
  static KernelRegistry registry;
  return registry;
}

}  // namespace warpgauge
