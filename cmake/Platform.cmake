# Sets the build up for CUDA or HIP. Afterwards warpgauge_runtime names the target with the
# platform's headers, and warpgauge_device_sources() makes .cu files compile on either.
set(WARPGAUGE_PLATFORM cuda CACHE STRING "The GPU runtime: cuda or hip")
set_property(CACHE WARPGAUGE_PLATFORM PROPERTY STRINGS cuda hip)
if(NOT WARPGAUGE_PLATFORM MATCHES "^(cuda|hip)$")
  message(FATAL_ERROR "warpgauge: WARPGAUGE_PLATFORM is cuda or hip, not '${WARPGAUGE_PLATFORM}'")
endif()
string(COMPARE EQUAL "${WARPGAUGE_PLATFORM}" cuda warpgauge_for_cuda)

set(WARPGAUGE_HIP_VENDOR amd)
if(warpgauge_for_cuda OR CMAKE_HIP_PLATFORM STREQUAL "nvidia")
  set(WARPGAUGE_HIP_VENDOR nvidia)
  include("${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake")
  enable_language(CUDA)
  warpgauge_choose_architectures()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "warpgauge: HIP needs -DCMAKE_CXX_COMPILER=hipcc in a fresh build directory, "
                      "or -DCMAKE_HIP_PLATFORM=nvidia")
elseif(NOT CMAKE_HIP_ARCHITECTURES)
  message(FATAL_ERROR "warpgauge: name the cards to build for, as in -DCMAKE_HIP_ARCHITECTURES=gfx90a; "
                      "rocminfo shows yours")
endif()

if(warpgauge_for_cuda)
  find_package(CUDAToolkit 12.0 REQUIRED)
  set(warpgauge_runtime CUDA::toolkit)
else()
  set(WARPGAUGE_HIP_ARCHITECTURES "${CMAKE_HIP_ARCHITECTURES}")
  include("${CMAKE_CURRENT_LIST_DIR}/Hip.cmake")
  set(warpgauge_runtime warpgauge::hip)
  message(STATUS "warpgauge: building for HIP, without what is CUDA's alone (docs/benchmarks.md)")
endif()

# Call it in each directory that has targets with .cu files.
function(warpgauge_device_sources)
  if(WARPGAUGE_HIP_VENDOR STREQUAL "amd")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
    list(TRANSFORM WARPGAUGE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE offload)
    # nvcc includes its runtime's header by itself, and the sources count on that.
    set_source_files_properties(${sources} PROPERTIES
      LANGUAGE CXX COMPILE_OPTIONS "-x;hip;${offload};-include;hip/hip_runtime.h")
    # Naming their language spares the others a second pass, for the device.
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    set_source_files_properties(${sources} PROPERTIES
      LANGUAGE CXX COMPILE_OPTIONS -Wno-unused-command-line-argument)
  endif()
endfunction()
