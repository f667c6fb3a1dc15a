#include "trace/activity.hpp"

#include <fmt/format.h>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "trace/kept_code.hpp"

namespace warpgauge::detail {

Operation operation_of(const Activity& activity) {
  const double time_us = 1e-3 * static_cast<double>(activity.end_ns - activity.start_ns);
  Operation operation{activity.kind, 1, time_us, activity.bytes};
  if (activity.kind != Operation::Kind::launch) return operation;
  operation.kernel.symbol = activity.symbol;
  // An extern "C" kernel that is called `f` would be taken for the type float.
  const bool is_mangled = activity.symbol.substr(0, 2) == "_Z";
  operation.kernel.name =
      is_mangled ? demangled(operation.kernel.symbol.c_str()) : operation.kernel.symbol;
  operation.kernel.registers = activity.registers;
  operation.kernel.static_shared_bytes = activity.static_shared_bytes;
  operation.grid = activity.grid;
  operation.block = activity.block;
  operation.cluster = activity.cluster;
  operation.dynamic_shared_bytes = activity.dynamic_shared_bytes;
  return operation;
}

void add_code(KernelCode& kernel, const KernelCode& loaded) {
  kernel.local_bytes = loaded.local_bytes;
  if (loaded.fingerprint.empty()) return;
  // The same instructions may reserve other resources.
  kernel.fingerprint = hash_text(
      fmt::format("{} {} {}", loaded.fingerprint, kernel.registers, kernel.static_shared_bytes));
  kept_code().add_launch(kernel.fingerprint, loaded.fingerprint);
}

}  // namespace warpgauge::detail
