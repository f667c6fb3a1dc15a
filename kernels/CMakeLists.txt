warpgauge_device_sources()
add_library(suite_kernels STATIC histogram.cu linear_ode.cu textbook.cu transpose.cu)
target_include_directories(suite_kernels PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(suite_kernels PUBLIC ${warpgauge_runtime})

add_library(spin_kernel STATIC spin.cu)
target_link_libraries(spin_kernel PUBLIC suite_kernels warpgauge::warpgauge PRIVATE warpgauge_internals)
