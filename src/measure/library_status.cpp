#include <fmt/format.h>

#include <regex>

#include <warpgauge/work.hpp>

namespace warpgauge::detail {

void check_library_status(const char* signature, long long status) {
  // GCC and Clang both name the type after "Status = ". All of these libraries use 0 for success.
  static const std::regex library(
      R"(Status = ((?:cudaError_enum|CUresult|cutlass::Status|NppStatus|)"
      R"((?:rocblas|rocfft|rocrand|rocsparse)_status\w*|)"
      R"((?:hipblas|hipfft|hiprand|hipsolver|hipsparse|miopen|)"
      R"(cublas|cudnn|cudss|cufft|curand|cusolver|cusparse|custatevec|cutensor|nccl|nvcomp|)"
      R"(nvjpeg|nvrtc)\w*(?:Status|Result)(?:_t)?))[\];])");
  std::cmatch type;
  if (!std::regex_search(signature, type, library)) return;
  if (type[1] == "NppStatus" && status > 0) return;  // a warning
  throw std::runtime_error(
      fmt::format("the benchmark's work returned the failing {} {}", type[1].str(), status));
}

}  // namespace warpgauge::detail
