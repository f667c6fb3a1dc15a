target_sources(warpgauge PRIVATE
  capture.cpp
  cubin.cpp
  device_info.cpp
  driver.cpp
  energy.cpp
  launch_number.cu
  pages.cpp
  persisting_l2.cpp
  platform.cpp
  profiler_range.cpp
  ../../measure/graph_brackets.cpp)
target_compile_features(warpgauge PUBLIC cuda_std_17)

# CUPTI is optional, and is loaded at run time: from where it is now, or else by its name.
# Only this toolkit's will do: another's folder would put all its CUDA headers ahead of the right ones.
set(cupti_hints "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI")
find_path(WARPGAUGE_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_hints}
          PATH_SUFFIXES include NO_DEFAULT_PATH)
find_library(WARPGAUGE_CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" ${cupti_hints}
             PATH_SUFFIXES lib64 NO_DEFAULT_PATH)
if(WARPGAUGE_CUPTI_INCLUDE_DIR AND WARPGAUGE_CUPTI_LIBRARY)
  set(major "${CUDAToolkit_VERSION_MAJOR}")
  target_include_directories(warpgauge SYSTEM PRIVATE "${WARPGAUGE_CUPTI_INCLUDE_DIR}")
  target_sources(warpgauge PRIVATE tracing.cpp)
  set_source_files_properties(tracing.cpp TARGET_DIRECTORY warpgauge PROPERTIES COMPILE_DEFINITIONS
    "WARPGAUGE_CUPTI_PATH=\"${WARPGAUGE_CUPTI_LIBRARY}.${major}\";WARPGAUGE_CUPTI_NAME=\"libcupti.so.${major}\"")
else()
  target_sources(warpgauge PRIVATE ../no_tracing.cpp)
  message(STATUS "warpgauge: CUPTI was not found, so results will not list the kernels that ran")
endif()
