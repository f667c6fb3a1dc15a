cmake_minimum_required(VERSION 3.22)

project(warpgauge VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "A performance regression harness for GPU kernels")
include(cmake/Platform.cmake)

include(CMakeDependentOption)
option(WARPGAUGE_BUILD_HARNESS "Build the benchmark harness" ON)
# Only warpgauge::launch needs these, so a project that only benchmarks builds without them.
find_package(OpenSSL QUIET)
find_package(ZLIB QUIET)
# The runtime loads cubins since 12.8.
set(launch_needs warpgauge_for_cuda "CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8"
                 "TARGET CUDA::nvrtc" "TARGET OpenSSL::Crypto" "TARGET ZLIB::ZLIB")
cmake_dependent_option(WARPGAUGE_BUILD_LAUNCH "Build warpgauge::launch" ${WARPGAUGE_BUILD_HARNESS}
                       "${launch_needs}" OFF)
if(warpgauge_for_cuda AND NOT WARPGAUGE_BUILD_LAUNCH)
  message(STATUS "warpgauge: warpgauge::launch is not built. It needs WARPGAUGE_BUILD_LAUNCH, "
                 "CUDA 12.8 with NVRTC, OpenSSL (libssl-dev) and zlib (zlib1g-dev)")
endif()
cmake_dependent_option(WARPGAUGE_BUILD_SUITE "Build the kernel suite, its tools and the examples"
                       ${PROJECT_IS_TOP_LEVEL} WARPGAUGE_BUILD_HARNESS OFF)
option(WARPGAUGE_BUILD_TESTS "Build the tests, which need the suite" ${WARPGAUGE_BUILD_SUITE})
cmake_dependent_option(WARPGAUGE_BUILD_PYTHON "Build the Python binding, which needs nanobind" OFF
                       "WARPGAUGE_BUILD_HARNESS;warpgauge_for_cuda" OFF)
option(WARPGAUGE_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(WARPGAUGE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

include(cmake/Dependencies.cmake)
include(cmake/GitCommit.cmake)
include(cmake/Warnings.cmake)

add_subdirectory(src)
if(WARPGAUGE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(WARPGAUGE_BUILD_PYTHON)
  add_subdirectory(bindings)
endif()
if(WARPGAUGE_BUILD_SUITE)
  add_subdirectory(kernels)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()
if(WARPGAUGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
