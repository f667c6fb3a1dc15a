set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(public_headers "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

warpgauge_device_sources()

if(warpgauge_for_cuda)
  add_library(warpgauge_occupancy STATIC occupancy/occupancy.cpp)
  add_library(warpgauge::occupancy ALIAS warpgauge_occupancy)
  target_include_directories(warpgauge_occupancy PUBLIC ${public_headers})
  target_compile_features(warpgauge_occupancy PUBLIC cxx_std_17)
  target_link_libraries(warpgauge_occupancy PUBLIC CUDA::toolkit)
endif()
if(NOT WARPGAUGE_BUILD_HARNESS AND NOT WARPGAUGE_BUILD_LAUNCH)
  return()
endif()

# What the harness and warpgauge::launch both need.
add_library(warpgauge_common STATIC
  common/block_axes.cpp
  common/files.cpp
  common/git_commit.cpp
  common/launch_limits.cpp
  common/parameters.cpp
  common/statistics.cpp)
target_include_directories(warpgauge_common PUBLIC ${public_headers} PRIVATE .)
target_compile_features(warpgauge_common PUBLIC cxx_std_17)
target_link_libraries(warpgauge_common PUBLIC ${warpgauge_runtime} PRIVATE fmt::fmt)
if(warpgauge_for_cuda)
  # CMake adds the runtime only in projects that enable CUDA. The property is the consumer's.
  set(runtime "$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>")
  target_link_libraries(warpgauge_common PUBLIC warpgauge::occupancy INTERFACE
    "$<$<STREQUAL:${runtime},SHARED>:CUDA::cudart>"
    "$<$<OR:$<STREQUAL:${runtime},>,$<STREQUAL:${runtime},STATIC>>:CUDA::cudart_static>")
endif()

if(WARPGAUGE_BUILD_LAUNCH)
  add_subdirectory(launch)
endif()
if(NOT WARPGAUGE_BUILD_HARNESS)
  return()
endif()

add_library(warpgauge STATIC
  device/calls.cpp
  device/card_lock.cpp
  device/cards.cpp
  device/clock_rate.cpp
  device/comparison_kernels.cu
  device/content_kernels.cu
  device/device_info.cpp
  device/operation.cpp
  device/resources.cpp
  device/timing_kernels.cu
  measure/carry_over.cpp
  measure/case.cpp
  measure/case_state.cpp
  measure/clock_watch.cpp
  measure/digests.cpp
  measure/estimate.cpp
  measure/event_brackets.cpp
  measure/gpu_backend.cpp
  measure/guards.cpp
  measure/host_time.cpp
  measure/input_check.cpp
  measure/inputs.cpp
  measure/library_status.cpp
  measure/placement.cpp
  measure/references.cpp
  measure/round_timer.cpp
  measure/sampling.cpp
  measure/shelf.cpp
  measure/storage.cpp
  measure/stray_work.cpp
  measure/timer.cpp
  measure/tolerance.cpp
  measure/traced_trial.cpp
  measure/trial.cpp
  measure/verification.cpp
  measure/wipe_watch.cpp
  measure/workload_store.cpp
  results/console.cpp
  results/descriptions.cpp
  results/document.cpp
  results/inventory.cpp
  results/results.cpp
  results/row.cpp
  results/text_table.cpp
  runner/channel.cpp
  runner/child.cpp
  runner/context.cpp
  runner/doubts.cpp
  runner/earlier_files.cpp
  runner/google_benchmark.cpp
  runner/heuristic_rows.cpp
  runner/interrupt.cpp
  runner/local_worker.cpp
  runner/options.cpp
  runner/plain.cpp
  runner/plan.cpp
  runner/progress.cpp
  runner/publisher.cpp
  runner/remote_worker.cpp
  runner/resident.cpp
  runner/run.cpp
  runner/sweeper.cpp
  runner/worker_relay.cpp
  sweep/configuration.cpp
  sweep/expand.cpp
  sweep/heuristic.cpp
  sweep/overrides.cpp
  sweep/ranking.cpp
  sweep/registry.cpp
  sweep/shard.cpp)
add_library(warpgauge::warpgauge ALIAS warpgauge)
target_include_directories(warpgauge PUBLIC ${public_headers} PRIVATE . device/${WARPGAUGE_PLATFORM})
target_compile_features(warpgauge PUBLIC cxx_std_17)
target_compile_definitions(warpgauge PRIVATE
  WARPGAUGE_VERSION="${PROJECT_VERSION}"
  WARPGAUGE_MIN_TIME_HAS_UNITS=$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>)
target_link_libraries(warpgauge
  PUBLIC warpgauge_common benchmark::benchmark
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS} "$<BUILD_INTERFACE:warpgauge_git_commit>"
          "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>" "$<BUILD_INTERFACE:CLI11::CLI11>")
# For the order alone: the linker must see the generated commit before the default one.
target_link_libraries(warpgauge_git_commit INTERFACE warpgauge_common)

add_subdirectory(device/${WARPGAUGE_PLATFORM})
if(warpgauge_for_cuda)
  add_subdirectory(trace)
endif()

add_library(warpgauge_main STATIC runner/main.cpp)
add_library(warpgauge::main ALIAS warpgauge_main)
target_link_libraries(warpgauge_main PUBLIC warpgauge::warpgauge)

# For this project's own tests and tools, which reach behind the public headers.
add_library(warpgauge_internals INTERFACE)
target_include_directories(warpgauge_internals INTERFACE .)
target_link_libraries(warpgauge_internals INTERFACE warpgauge::warpgauge)

if(WARPGAUGE_BUILD_LAUNCH)
  add_subdirectory(tune)
endif()
