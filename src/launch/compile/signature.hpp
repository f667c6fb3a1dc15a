// Learns a kernel's parameter types from the compiler, and checks arguments against them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace warpgauge::detail {

struct ArgumentType;

struct KernelParameter {
  std::string type;  // demangled: `int`, `float const*`
  std::size_t size = 0;
};

/// Code to follow the source. It declares a variable template whose mangled name spells out a
/// kernel's parameters, which the kernel's own does not under `extern "C"` or for a template.
extern const char* const kSignatureProbe;
/// The name expression of that variable for `kernel`.
std::string signature_probe(const std::string& kernel);
std::vector<KernelParameter> parameters_from_probe(const std::string& lowered_probe);

/// Throws std::invalid_argument unless each argument's bytes mean the same to the kernel.
void check_arguments(const std::string& kernel, const std::vector<KernelParameter>& parameters,
                     const ArgumentType* arguments, std::size_t count);

/// Whether a demangled type is a pointer through which the kernel cannot write.
bool points_to_const(const std::string& type);

}  // namespace warpgauge::detail
