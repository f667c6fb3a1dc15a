// The properties that hold for any input. fuzz.sh runs them under libFuzzer.
#include "pragma_fuzzer.hpp"

#include <algorithm>
#include <cstdint>

#include <warpgauge/launch/pragma.hpp>

#include "launch/describe/spec_json.hpp"

namespace warpgauge::detail {
namespace {

using Spec = std::shared_ptr<const KernelSpec>;

void require(bool condition, const char* promise) {
  if (!condition) throw std::runtime_error(promise);
}

std::size_t line_count(const std::string& text) {
  return 1 + std::count(text.begin(), text.end(), '\n');
}

Spec read_pragmas(const std::string& input) {
  if (input.find("include") != std::string::npos) return nullptr;  // it would choose files to open
  for (const Values& template_args : {Values{}, Values{"float"}}) {
    try {
      Spec spec = make_spec(pragma_kernel("k", KernelSource::text(input), template_args));
      require(line_count(spec->source.text) == line_count(input), "lines stay where they were");
      return spec;
    } catch (const PragmaError& error) {
      require(error.line() >= 1 && error.line() <= line_count(input) && error.column() >= 1 &&
                  error.column() <= input.size() + 1,
              "an error's place is inside the source");
    }
  }
  return nullptr;
}

Spec read_capture(const Json& capture) {
  // Inputs must not choose files to open.
  const auto kernel = capture.find("kernel");
  if (kernel != capture.end() && kernel->contains("file")) return nullptr;
  if (kernel != capture.end() && kernel->contains("headers") && !(*kernel)["headers"].empty()) {
    return nullptr;
  }
  try {
    return spec_from_json(capture);
  } catch (const std::invalid_argument&) {
    return nullptr;
  }
}

/// All that a launch takes from the spec, or nothing if the launch is refused.
std::optional<std::string> outcome(const KernelSpec& spec, const ArgumentView& arguments) {
  DeviceAttributes device;
  device.warp_size = 32;
  const Parameters configuration = default_configuration(spec);
  try {
    const CompileRequest request = compile_request(spec, configuration, device);
    const Geometry shape =
        geometry(spec, configuration, problem_size(spec, arguments), arguments, device);
    return json_text(
        Json::array({allowed(spec, configuration, device), request.name_expression, request.options,
                     request.source, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                     shape.block.y, shape.block.z, shape.shared_bytes}));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

void check_round_trip(const KernelSpec& spec) {
  int number = 1000;
  std::vector<ArgumentSlot> slots(8, {&number, sizeof(number), ArgumentKind::signed_integer});
  const ArgumentView arguments(slots.data(), slots.size());
  const std::optional<std::string> direct = outcome(spec, arguments);
  if (!direct) return;
  Json capture;
  try {
    capture = {{"key", spec.key},
               {"problem_size", problem_size(spec, arguments)},
               {"config_space", config_space_json(spec, arguments)},
               {"kernel", kernel_json(spec, arguments)}};
  } catch (const std::invalid_argument&) {
    return;  // a branch that was not taken reads a ninth argument
  }
  require(outcome(*spec_from_json(capture), {}) == direct, "a capture launches the same way");
}

}  // namespace

bool check_description(const std::string& input) {
  if (input.find('\0') != std::string::npos) return false;
  const Json json = Json::parse(input, nullptr, false);
  const Spec spec = json.is_object() ? read_capture(json) : read_pragmas(input);
  if (spec) check_round_trip(*spec);
  return spec != nullptr;
}

}  // namespace warpgauge::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  warpgauge::detail::check_description(std::string(data, data + size));
  return 0;
}
