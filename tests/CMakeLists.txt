set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
include(GoogleTest)
include_directories(.)

add_subdirectory(gpu)
# The rest needs no GPU, or tests what HIP lacks.
if(NOT warpgauge_for_cuda)
  return()
endif()

add_executable(unit_tests
  common/block_axes_test.cpp
  common/launch_limits_test.cpp
  common/loaded_libraries_test.cpp
  common/statistics_test.cpp
  device/cards_test.cpp
  device/clock_rate_test.cpp
  device/cubin_test.cpp
  device/device_info_test.cpp
  measure/clock_watch_test.cpp
  measure/deck_test.cpp
  measure/estimate_test.cpp
  measure/sampling_test.cpp
  measure/shelf_test.cpp
  measure/stray_work_test.cpp
  measure/tolerance_test.cpp
  measure/wipe_watch_test.cpp
  results/row_test.cpp
  runner/options_test.cpp
  sweep/expand_test.cpp
  sweep/heuristic_test.cpp
  sweep/ranking_test.cpp
  sweep/shard_test.cpp)
target_link_libraries(unit_tests PRIVATE warpgauge_internals GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE RECORDED_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/measure/h100_samples.txt")
set(cubin_prefix "${CMAKE_CURRENT_BINARY_DIR}/fingerprinted_")
function(add_cubins source edits)
  foreach(edit IN LISTS edits)
    add_custom_command(OUTPUT "${cubin_prefix}${edit}.cubin" DEPENDS ${source}
      COMMAND "${CMAKE_CUDA_COMPILER}" -cubin -arch=sm_80 ${ARGN} -DEDIT=${edit} -o "${cubin_prefix}${edit}.cubin"
              "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
              "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
      COMMAND_EXPAND_LISTS)
    target_sources(unit_tests PRIVATE "${cubin_prefix}${edit}.cubin")
  endforeach()
endfunction()
add_cubins(device/fingerprinted.cu "0;1;2")
add_cubins(device/launching.cu "3;4;5" -rdc=true)
set_source_files_properties(device/cubin_test.cpp PROPERTIES COMPILE_DEFINITIONS CUBIN_PREFIX="${cubin_prefix}")
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# Linked with nothing else, which shows that the library needs nothing else.
add_executable(occupancy_tests occupancy/occupancy_test.cpp)
target_link_libraries(occupancy_tests PRIVATE warpgauge::occupancy GTest::gtest_main)
gtest_discover_tests(occupancy_tests DISCOVERY_MODE PRE_TEST)

# The tests in runner/ run it.
add_executable(scripted_bench runner/scripted_bench.cpp)
target_link_libraries(scripted_bench PRIVATE warpgauge_internals)
# The gate's tests run it.
add_executable(gated_bench runner/gated_bench.cpp)
target_link_libraries(gated_bench PRIVATE warpgauge_internals)

if(TARGET warpgauge_trace)
  add_subdirectory(trace)
endif()
if(WARPGAUGE_BUILD_LAUNCH)
  add_subdirectory(launch)
endif()
if(TARGET warpgauge_tuning)
  add_subdirectory(tune)
endif()
