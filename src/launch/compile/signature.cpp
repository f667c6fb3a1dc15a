#include "launch/compile/signature.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include <warpgauge/launch/arguments.hpp>

#include "common/text.hpp"

namespace warpgauge::detail {
namespace {

std::string without(std::string text, std::string_view part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
  return text;
}

// int64_t is `long` to the host compiler and `long long` to NVRTC.
std::string canonical(std::string type) {
  constexpr std::string_view kLongLong = "long long";
  for (auto at = type.find(kLongLong); at != std::string::npos; at = type.find(kLongLong, at)) {
    type.replace(at, kLongLong.size(), "long");
  }
  // `float const (*) [4]` becomes `[4]float const*`, which ends as other pointers do.
  constexpr std::string_view kToArray = " (*) ";
  if (const auto at = type.rfind(kToArray); at != std::string::npos && ends_with(type, "]")) {
    type = type.substr(at + kToArray.size()) + type.substr(0, at) + '*';
  }
  return without(without(type, " restrict"), "(anonymous namespace)::");
}

struct Pointee {
  std::string type;
  bool is_const;
};

Pointee pointee_of(std::string pointer) {
  const auto strip = [&](std::string_view end) {
    const bool found = ends_with(pointer, end);
    if (found) pointer.resize(pointer.size() - end.size());
    return found;
  };
  strip("*");
  strip(" volatile");
  const bool is_const = strip(" const");
  return {pointer, is_const};
}

/// As in C++, a deeper level may gain `const` only below levels that have it.
bool gains_only_const(const std::string& given, const std::string& wanted) {
  if (!ends_with(given, "*") || !ends_with(wanted, "*")) return false;
  const Pointee from = pointee_of(given);
  const Pointee to = pointee_of(wanted);
  if (from.type == to.type) return to.is_const || !from.is_const;
  return to.is_const && gains_only_const(from.type, to.type);
}

bool converts(const std::string& given, const std::string& wanted) {
  if (given == wanted || gains_only_const(given, wanted)) return true;
  if (!ends_with(wanted, "*")) return false;
  if (given == "decltype(nullptr)") return true;
  const Pointee to = pointee_of(wanted);
  return ends_with(given, "*") && to.type == "void" && (to.is_const || !pointee_of(given).is_const);
}

}  // namespace

const char* const kSignatureProbe = R"(
#line 1 "<after the last line>"
struct warpgauge_end;
template <unsigned long long, class, class> struct warpgauge_parameter;
template <class...> struct warpgauge_list;
template <class> struct warpgauge_signature;
template <class... warpgauge_P> struct warpgauge_signature<void (*)(warpgauge_P...)> {
  typedef warpgauge_list<warpgauge_parameter<sizeof(warpgauge_P), warpgauge_P, warpgauge_end>...>
      warpgauge_type;
};
template <class> __device__ char warpgauge_probe;
)";

std::string signature_probe(const std::string& kernel) {
  return fmt::format("&warpgauge_probe<warpgauge_signature<decltype(&{})>::warpgauge_type>",
                     kernel);
}

std::vector<KernelParameter> parameters_from_probe(const std::string& lowered_probe) {
  constexpr std::string_view kStart = "warpgauge_parameter<";
  const std::string text = demangled(lowered_probe.c_str());
  if (text == lowered_probe) throw std::runtime_error("cannot demangle " + lowered_probe);
  std::vector<KernelParameter> parameters;
  for (auto at = text.find(kStart); at != std::string::npos; at = text.find(kStart, at)) {
    at += kStart.size();
    const std::size_t type = text.find(", ", at) + 2;
    parameters.push_back({text.substr(type, text.find(", warpgauge_end>", type) - type),
                          std::strtoull(&text[at], nullptr, 10)});
  }
  return parameters;
}

void check_arguments(const std::string& kernel, const std::vector<KernelParameter>& parameters,
                     const ArgumentType* arguments, std::size_t count) {
  const auto refuse = [&](const std::string& cause) {
    std::string list;
    for (const KernelParameter& each : parameters) list += (list.empty() ? "" : ", ") + each.type;
    throw std::invalid_argument(fmt::format("cannot launch {}({}): {}", kernel, list, cause));
  };
  if (count != parameters.size()) {
    refuse(fmt::format("it takes {} argument{}, and got {}", parameters.size(),
                       parameters.size() == 1 ? "" : "s", count));
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::string given = demangled(arguments[i].type->name());
    if (!converts(canonical(given), canonical(parameters[i].type))) {
      refuse(fmt::format("argument {} is {}, not {}", i + 1, given, parameters[i].type));
    }
    if (arguments[i].size != parameters[i].size) {
      refuse(fmt::format("argument {}, {}, has {} bytes here and {} in the kernel", i + 1, given,
                         arguments[i].size, parameters[i].size));
    }
  }
}

bool points_to_const(const std::string& type) {
  const std::string pointer = canonical(type);
  return ends_with(pointer, "*") && pointee_of(pointer).is_const;
}

}  // namespace warpgauge::detail
