set(trace_folder "${PROJECT_SOURCE_DIR}/src/trace")
target_sources(unit_tests PRIVATE
  ledger_test.cpp "${trace_folder}/ledger.cpp" "${trace_folder}/tally.cpp")
target_sources(unit_tests PRIVATE kept_code_test.cpp memory_use_test.cpp)
target_include_directories(unit_tests SYSTEM PRIVATE "${WARPGAUGE_CUPTI_INCLUDE_DIR}")
set_source_files_properties(kept_code_test.cpp TARGET_DIRECTORY unit_tests PROPERTIES
                            COMPILE_DEFINITIONS CUBIN_PREFIX="${cubin_prefix}")

# One file under both names, in a folder for LD_LIBRARY_PATH.
set(folder "${PROJECT_BINARY_DIR}/tests/pretend_cuda")
add_library(pretend_cuda SHARED pretend_cuda.cpp)
target_include_directories(pretend_cuda SYSTEM PRIVATE "${WARPGAUGE_CUPTI_INCLUDE_DIR}")
target_link_libraries(pretend_cuda PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
set_target_properties(pretend_cuda PROPERTIES
  OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${folder}")
file(MAKE_DIRECTORY "${folder}")
file(CREATE_LINK libcupti.so "${folder}/libcuda.so.1" SYMBOLIC)

add_executable(pretend_program pretend_program.cpp)
target_link_libraries(pretend_program PRIVATE pretend_cuda CUDA::toolkit ${CMAKE_DL_LIBS})
add_dependencies(pretend_program warpgauge_trace)
