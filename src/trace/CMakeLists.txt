# CUPTI is optional, and is loaded at run time.
# Only this toolkit's will do: another's folder would put all its CUDA headers ahead of the right ones.
set(cupti_hints "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI")
find_path(WARPGAUGE_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_hints}
          PATH_SUFFIXES include NO_DEFAULT_PATH)
find_library(WARPGAUGE_CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" ${cupti_hints}
             PATH_SUFFIXES lib64 NO_DEFAULT_PATH)
if(NOT WARPGAUGE_CUPTI_INCLUDE_DIR OR NOT WARPGAUGE_CUPTI_LIBRARY)
  target_sources(warpgauge PRIVATE ../device/no_tracing.cpp)
  message(STATUS "warpgauge: CUPTI was not found, so results will not list the kernels that ran, "
                 "and plain commands cannot be gated")
  return()
endif()

cmake_path(GET WARPGAUGE_CUPTI_LIBRARY PARENT_PATH cupti_folder)
function(add_cupti target)
  target_sources(${target} PRIVATE activity.cpp busy_time.cpp cupti.cpp memory_use.cpp kept_code.cpp)
  target_include_directories(${target} SYSTEM PRIVATE "${WARPGAUGE_CUPTI_INCLUDE_DIR}")
  set_source_files_properties(cupti.cpp TARGET_DIRECTORY ${target} PROPERTIES
                              COMPILE_DEFINITIONS "WARPGAUGE_CUPTI_FOLDER=\"${cupti_folder}\"")
endfunction()
add_cupti(warpgauge)
target_sources(warpgauge PRIVATE tracing.cpp)

find_path(WARPGAUGE_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT WARPGAUGE_NVTX_INCLUDE_DIR)
  message(STATUS "warpgauge: NVTX's headers were not found, so plain commands cannot be gated")
  return()
endif()

# It is loaded into other people's programs, on other hosts. So it needs the C library alone, and
# shows none of the symbols that the program may have in another version.
add_library(warpgauge_trace MODULE
  ../device/cards.cpp
  ../device/cuda/cubin.cpp
  injected/books.cpp
  injected/card.cpp
  injected/ending.cpp
  injected/folder.cpp
  injected/injection.cpp
  injected/nvtx.cpp
  injected/summary.cpp
  ledger.cpp
  tally.cpp)
add_cupti(warpgauge_trace)
find_package(Threads REQUIRED)
target_include_directories(warpgauge_trace PRIVATE ..)
target_link_libraries(warpgauge_trace PRIVATE
  warpgauge::occupancy fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/injected/exports.map")
target_link_options(warpgauge_trace PRIVATE "LINKER:--version-script=${exports},--gc-sections,-z,nodelete")
# Some distributions leave the static library to a package of its own.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ WARPGAUGE_HAS_STATIC_LIBSTDCXX)
if(WARPGAUGE_HAS_STATIC_LIBSTDCXX)
  target_link_options(warpgauge_trace PRIVATE -static-libstdc++ -static-libgcc)
else()
  message(STATUS "warpgauge: libstdc++.a was not found, so the tracing library needs this system's libstdc++")
endif()
set_target_properties(warpgauge_trace PROPERTIES
  LINK_DEPENDS "${exports}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  # A project that only benchmarks need not build it.
  EXCLUDE_FROM_ALL $<NOT:$<OR:$<BOOL:${PROJECT_IS_TOP_LEVEL}>,$<BOOL:${WARPGAUGE_INSTALL}>>>)
