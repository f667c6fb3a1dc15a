warpgauge_device_sources()
add_library(suite_references STATIC references.cu)
target_compile_options(suite_references PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(suite_references PUBLIC suite_kernels warpgauge::warpgauge)

# Object libraries, because a linker drops an archive's unreferenced registrations.
add_library(reference_sweep OBJECT vector_add.cu reduce_sum.cu saxpy.cu)
set(tuning_sources vector_mul.cu for_each.cu thrust_for_each.cu tuned_add.cu cub_transform.cu
                   tuned_reduce.cu cub_reduce.cu linear_ode.cu histogram.cu transpose.cu)
if(NOT warpgauge_for_cuda)
  list(FILTER tuning_sources EXCLUDE REGEX "^(thrust|cub)_")
endif()
add_library(tuning_suite OBJECT ${tuning_sources})
add_library(spin_sweep OBJECT performance/spin.cu)
foreach(objects reference_sweep tuning_suite spin_sweep)
  target_link_libraries(${objects} PUBLIC suite_references)
endforeach()
target_link_libraries(spin_sweep PUBLIC spin_kernel)

add_executable(warpgauge_bench)
target_link_libraries(warpgauge_bench PRIVATE reference_sweep tuning_suite warpgauge::main)

add_executable(warpgauge_spin)
target_link_libraries(warpgauge_spin PRIVATE spin_sweep warpgauge::main)

# The rest measures warpgauge itself, on CUDA.
if(NOT warpgauge_for_cuda)
  return()
endif()

add_executable(chain performance/chain.cu)
target_link_libraries(chain PRIVATE warpgauge::main)

add_executable(plain_loop performance/plain_loop.cu)
target_link_libraries(plain_loop PRIVATE spin_kernel warpgauge_internals)

foreach(regressed 0 1)
  add_executable(regressed_${regressed} performance/regressions.cu)
  target_compile_definitions(regressed_${regressed} PRIVATE REGRESSED=${regressed})
  target_link_libraries(regressed_${regressed} PRIVATE reference_sweep tuning_suite warpgauge::main)
endforeach()

add_library(scorecard_suite OBJECT scorecard/main.cpp scorecard/short_kernels.cu)
target_link_libraries(scorecard_suite PUBLIC suite_references warpgauge_internals)
add_custom_target(scorecard)
function(add_scorecard_program name extra_percent harmless_edit faulty)
  add_executable(${name} scorecard/edited_kernels.cu)
  target_compile_definitions(${name} PRIVATE
    EXTRA_PERCENT=${extra_percent} HARMLESS_EDIT=${harmless_edit} FAULTY=${faulty})
  target_link_libraries(${name} PRIVATE reference_sweep spin_sweep scorecard_suite)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/scorecard")
  add_dependencies(scorecard ${name})
endfunction()
foreach(percent 0 1 2 3 5 10)
  add_scorecard_program(extra_${percent} ${percent} 0 0)
endforeach()
foreach(edit RANGE 1 8)
  add_scorecard_program(edit_${edit} 0 ${edit} 0)
endforeach()
add_scorecard_program(faulty 0 0 1)

if(WARPGAUGE_BUILD_LAUNCH)
  add_executable(launch_overhead performance/launch_overhead.cpp)
  target_link_libraries(launch_overhead PRIVATE warpgauge_launch_internals)
endif()
