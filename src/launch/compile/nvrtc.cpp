#include "launch/compile/nvrtc.hpp"

#include <fmt/format.h>
#include <link.h>
#include <nvrtc.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <type_traits>

#include <warpgauge/launch/compile_error.hpp>

#include "launch/compile/signature.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

void check_nvrtc(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) {
    throw CompileError(fmt::format("{} in {}", nvrtcGetErrorString(result), call));
  }
}
#define WARPGAUGE_CHECK_NVRTC(...) check_nvrtc((__VA_ARGS__), #__VA_ARGS__)

struct Destroy {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroy>;

std::string output_of(const Program& program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                      nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  WARPGAUGE_CHECK_NVRTC(get_size(program.get(), &size));
  std::string bytes(size, '\0');
  if (size != 0) WARPGAUGE_CHECK_NVRTC(get(program.get(), bytes.data()));
  return bytes;
}

std::string lowered(const Program& program, const std::string& expression) {
  const char* name = nullptr;
  WARPGAUGE_CHECK_NVRTC(nvrtcGetLoweredName(program.get(), expression.c_str(), &name));
  return name;
}

Program create_program(const CompileRequest& request) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const SourceText& header : request.headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  const std::string source = request.source + '\n' + kSignatureProbe;
  nvrtcProgram program = nullptr;
  WARPGAUGE_CHECK_NVRTC(nvrtcCreateProgram(&program, source.c_str(), request.file_name.c_str(),
                                           static_cast<int>(names.size()), texts.data(),
                                           names.data()));
  return Program(program);
}

nvrtcResult try_to_compile(const Program& program, const std::vector<std::string>& flags) {
  std::vector<const char*> options;
  options.reserve(flags.size() + 1);
  for (const std::string& flag : flags) options.push_back(flag.c_str());
  // Since 12.9 NVRTC initialises the driver to reach a cache of its own.
  if (nvrtc().version >= 12090) options.push_back("--no-cache");
  return nvrtcCompileProgram(program.get(), static_cast<int>(options.size()), options.data());
}

/// A process's first compilation swaps signal handlers, and puts them back without their flags.
/// This gets it over with, and restores them whole.
void start_nvrtc() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::map<int, struct sigaction> handlers{{SIGINT, {}}, {SIGTERM, {}}, {SIGXFSZ, {}}};
    for (auto& [signal, handler] : handlers) sigaction(signal, nullptr, &handler);
    // An error spares it the back end.
    static_cast<void>(
        try_to_compile(create_program({"#error", "start.cu", {}, {}, {}}), {"--minimal"}));
    for (const auto& [signal, handler] : handlers) sigaction(signal, &handler, nullptr);
  });
}

/// Without the complaints about the probe that follow from the user's own mistake.
std::string for_the_user(std::string log, const CompileRequest& request) {
  // The source is sound, and what follows the first complaint is about the probe.
  if (log.rfind("__nv_name_map", 0) == 0) {
    const std::size_t cause = log.find(' ') + 1;
    return fmt::format("{} has no single kernel of this name and these template arguments ({})",
                       request.file_name, log.substr(cause, log.find('\n') - cause));
  }
  const std::size_t first_error = log.find("error: ");
  log = log.substr(0, std::min(log.find("\n__nv_name_map", first_error),
                               log.find("\n<after the last line>", first_error)));
  while (!log.empty() && (log.back() == '\0' || log.back() == '\n')) log.pop_back();
  return log;
}

fs::path loaded_library() {
  fs::path path;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        if (fs::path(library->dlpi_name).filename().string().rfind("libnvrtc.", 0) != 0) return 0;
        *static_cast<fs::path*>(found) = library->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

Nvrtc describe_nvrtc() {
  int major = 0;
  int minor = 0;
  WARPGAUGE_CHECK_NVRTC(nvrtcVersion(&major, &minor));
  std::error_code error;
  const fs::path loaded = loaded_library();
  const fs::path library = fs::canonical(loaded, error);
  Nvrtc found{1000 * major + 10 * minor,
              fmt::format("{}.{} {} {}", major, minor, library.filename().string(),
                          fs::file_size(library, error)),
              {}};
  for (const fs::path& directory :
       {loaded.parent_path() / "../include", fs::path(WARPGAUGE_TOOLKIT_INCLUDE)}) {
    if (fs::exists(directory / "cuda_fp16.h", error)) {
      found.include_directory = fs::canonical(directory, error).string();
      break;
    }
  }
  return found;
}

}  // namespace

std::string Nvrtc::name() const {
  return fmt::format("NVRTC {}.{}", version / 1000, version % 1000 / 10);
}

const Nvrtc& nvrtc() {
  static const Nvrtc described = describe_nvrtc();
  return described;
}

std::string architecture_option(int architecture) {
  int count = 0;
  WARPGAUGE_CHECK_NVRTC(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  WARPGAUGE_CHECK_NVRTC(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::upper_bound(known.begin(), known.end(), architecture);
  if (newer == known.begin()) {
    throw CompileError(fmt::format("{} cannot compile for sm_{}", nvrtc().name(), architecture));
  }
  const int nearest = *std::prev(newer);
  return fmt::format("-arch={}_{}", nearest == architecture ? "sm" : "compute", nearest);
}

NvrtcOutput run_nvrtc(const CompileRequest& request) {
  start_nvrtc();
  const Program program = create_program(request);
  const std::string probe = signature_probe(request.name_expression);
  WARPGAUGE_CHECK_NVRTC(nvrtcAddNameExpression(program.get(), request.name_expression.c_str()));
  WARPGAUGE_CHECK_NVRTC(nvrtcAddNameExpression(program.get(), probe.c_str()));

  const nvrtcResult result = try_to_compile(program, request.options);
  if (result != NVRTC_SUCCESS) {
    const std::string log =
        for_the_user(output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog), request);
    throw CompileError(fmt::format("cannot compile {}:\n{}", request.name_expression,
                                   log.empty() ? nvrtcGetErrorString(result) : log.c_str()));
  }

  std::string code = output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  if (code.empty()) code = output_of(program, nvrtcGetPTXSize, nvrtcGetPTX);
  if (code.size() <= 1) {  // PTX counts its closing zero
    throw CompileError(
        fmt::format("cannot compile {}: its flags, such as -dlto, leave no code to load",
                    request.name_expression));
  }
  return {std::move(code), lowered(program, request.name_expression), lowered(program, probe)};
}

}  // namespace warpgauge::detail
