add_library(suite_references STATIC references.cu)
target_compile_options(suite_references PRIVATE --extended-lambda)
target_link_libraries(suite_references PUBLIC suite_kernels warpgauge::warpgauge)

# Object libraries, because a linker drops an archive's unreferenced registrations.
add_library(reference_sweep OBJECT vector_add.cu reduce_sum.cu saxpy.cu)
add_library(tuning_suite OBJECT
  vector_mul.cu for_each.cu tuned_add.cu tuned_reduce.cu linear_ode.cu histogram.cu transpose.cu)
add_library(spin_sweep OBJECT performance/spin.cu)
foreach(objects reference_sweep tuning_suite spin_sweep)
  target_link_libraries(${objects} PUBLIC suite_references)
endforeach()

add_executable(warpgauge_bench)
target_link_libraries(warpgauge_bench PRIVATE reference_sweep tuning_suite warpgauge::main)

add_executable(warpgauge_spin)
target_link_libraries(warpgauge_spin PRIVATE spin_sweep warpgauge::main)

add_executable(plain_loop performance/plain_loop.cu)
target_link_libraries(plain_loop PRIVATE suite_kernels warpgauge_internals)

foreach(percent 0 1 2 10)
  add_executable(extra_${percent} scorecard/extra_work.cpp)
  target_compile_definitions(extra_${percent} PRIVATE EXTRA_PERCENT=${percent})
  target_link_libraries(extra_${percent} PRIVATE reference_sweep spin_sweep warpgauge_internals)
  set_target_properties(extra_${percent} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/scorecard")
endforeach()

if(WARPGAUGE_BUILD_LAUNCH)
  add_executable(launch_overhead performance/launch_overhead.cpp)
  target_link_libraries(launch_overhead PRIVATE warpgauge_launch_internals)
endif()
