add_library(warpgauge_launch STATIC
  capture/buffer_file.cpp
  capture/capture.cpp
  capture/capture_policy.cpp
  capture/launch_recorder.cpp
  compile/compiler.cpp
  compile/disk_cache.cpp
  compile/loaded_kernel.cpp
  compile/nvrtc.cpp
  compile/signature.cpp
  compile/standard_headers.cpp
  describe/argument_view.cpp
  describe/builder.cpp
  describe/cursor.cpp
  describe/declarations.cpp
  describe/device_attributes.cpp
  describe/directives.cpp
  describe/evaluate.cpp
  describe/expr.cpp
  describe/expr_parser.cpp
  describe/included_files.cpp
  describe/macros.cpp
  describe/pragma.cpp
  describe/rewriter.cpp
  describe/source_file.cpp
  describe/spec.cpp
  describe/spec_json.cpp
  describe/tokens.cpp
  describe/tunable_warnings.cpp
  runtime/chooser.cpp
  runtime/kernel.cpp
  runtime/registry.cpp
  runtime/variant.cpp
  support/environment.cpp
  support/header_names.cpp
  support/sha1.cpp
  wisdom/compiled_kernels.cpp
  wisdom/current_device.cpp
  wisdom/file.cpp
  wisdom/source_hash.cpp
  wisdom/wisdom.cpp)
add_library(warpgauge::launch ALIAS warpgauge_launch)
target_include_directories(warpgauge_launch PRIVATE ..)
# NVRTC by its path: the target CUDA::nvrtc may bring in the driver, without which programs must
# still start. The package configuration adds the consumer's own.
target_link_libraries(warpgauge_launch
  PUBLIC warpgauge_common
  PRIVATE fmt::fmt OpenSSL::Crypto ZLIB::ZLIB ${CMAKE_DL_LIBS}
          "$<BUILD_INTERFACE:${CUDA_nvrtc_LIBRARY}>"
          "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")

# Kernels get the headers beside the NVRTC that is loaded, else these.
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_include)
set_source_files_properties(compile/nvrtc.cpp PROPERTIES
                            COMPILE_DEFINITIONS "WARPGAUGE_TOOLKIT_INCLUDE=\"${toolkit_include}\"")

# For this project's own tests and tools, which reach behind the public headers.
add_library(warpgauge_launch_internals INTERFACE)
target_include_directories(warpgauge_launch_internals INTERFACE ..)
target_link_libraries(warpgauge_launch_internals
  INTERFACE warpgauge::launch fmt::fmt nlohmann_json::nlohmann_json)
