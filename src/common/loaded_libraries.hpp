#pragma once

#include <fcntl.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "common/descriptor.hpp"

namespace warpgauge::detail {

/// Adds this process's shared libraries to WARPGAUGE_CODE_DIR/libraries, a path on each line. A
/// gate cannot learn from the program's file what it will dlopen. For one thread at a time.
inline void list_loaded_libraries() {
  const char* folder = std::getenv("WARPGAUGE_CODE_DIR");
  if (folder == nullptr) return;
  static unsigned long long listed_loads = 0;
  std::string lines;
  const auto add = [](dl_phdr_info* library, std::size_t /*bytes*/, void* text) {
    auto& all = *static_cast<std::string*>(text);
    if (all.empty() && library->dlpi_adds == listed_loads) return 1;
    listed_loads = library->dlpi_adds;
    std::error_code ignored;
    all += std::filesystem::absolute(library->dlpi_name, ignored).string() + "\n";
    return 0;
  };
  if (dl_iterate_phdr(add, &lines) != 0) return;
  const std::string path = std::string(folder) + "/libraries";
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (file) dprintf(file.get(), "%s", lines.c_str());
}

}  // namespace warpgauge::detail
