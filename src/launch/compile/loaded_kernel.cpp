#include <map>
#include <mutex>

#include <warpgauge/gpu_error.hpp>

#include "launch/compile/compiler.hpp"

namespace warpgauge::detail {

LoadedKernel::LoadedKernel(std::shared_ptr<const CompiledKernel> compiled)
    : compiled_(std::move(compiled)) {
  cudaLibrary_t library = nullptr;
  WARPGAUGE_CHECK(cudaLibraryLoadData(&library, compiled_->cubin.c_str(), nullptr, nullptr, 0,
                                      nullptr, nullptr, 0));
  library_.reset(library);
  WARPGAUGE_CHECK(cudaLibraryGetKernel(&kernel_, library, compiled_->lowered_name.c_str()));
}

// It fails after a kernel has faulted and while the process ends, when the code is gone anyway.
void LoadedKernel::Unload::operator()(cudaLibrary_t library) const {
  static_cast<void>(cudaLibraryUnload(library));
}

const LoadedKernel& load_until_exit(const std::shared_ptr<const CompiledKernel>& compiled) {
  static std::mutex mutex;
  static std::map<const CompiledKernel*, LoadedKernel> loaded;
  const std::lock_guard lock(mutex);
  return loaded.try_emplace(compiled.get(), compiled).first->second;
}

}  // namespace warpgauge::detail
