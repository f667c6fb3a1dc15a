# Finds HIP, for this project and for those that use it once it is installed.
#
# Defines warpgauge::hip: the runtime, and the options that compile for the chosen cards.
# Reads WARPGAUGE_HIP_VENDOR (amd or nvidia) and WARPGAUGE_HIP_ARCHITECTURES.
if(TARGET warpgauge::hip)
  return()
endif()
add_library(warpgauge::hip INTERFACE IMPORTED GLOBAL)
target_compile_definitions(warpgauge::hip INTERFACE WARPGAUGE_HIP)

if(WARPGAUGE_HIP_VENDOR STREQUAL "nvidia")
  # There HIP is only headers, over CUDA's runtime and driver.
  find_package(CUDAToolkit REQUIRED)
  find_path(WARPGAUGE_HIP_INCLUDE_DIR hip/hip_runtime.h HINTS ENV HIP_PATH ENV ROCM_PATH
            PATHS /opt/rocm PATH_SUFFIXES include REQUIRED)
  target_include_directories(warpgauge::hip INTERFACE "${WARPGAUGE_HIP_INCLUDE_DIR}")
  target_compile_definitions(warpgauge::hip INTERFACE __HIP_PLATFORM_NVIDIA__)
  target_link_libraries(warpgauge::hip INTERFACE CUDA::cudart_static CUDA::cuda_driver)
  return()
endif()

find_package(hip REQUIRED CONFIG HINTS ENV HIP_PATH ENV ROCM_PATH PATHS /opt/rocm)
target_link_libraries(warpgauge::hip INTERFACE hip::host)
# hipcc compiles every C++ file as HIP, and CMake tells it of no architecture.
cmake_path(GET CMAKE_CXX_COMPILER FILENAME warpgauge_compiler_name)
if(warpgauge_compiler_name MATCHES "hipcc")
  list(TRANSFORM WARPGAUGE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE warpgauge_offload)
  target_compile_options(warpgauge::hip INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warpgauge_offload}>")
  target_link_options(warpgauge::hip INTERFACE "$<$<LINK_LANGUAGE:CXX>:${warpgauge_offload}>")
endif()
