# Chooses GPU architectures unless the user or a parent project has: those of the GPUs present, else
# a list that covers Turing to Hopper and, through PTX, what came later.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE warpgauge_capabilities RESULT_VARIABLE warpgauge_status ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" warpgauge_architectures "${warpgauge_capabilities}")
  if(warpgauge_status EQUAL 0 AND warpgauge_architectures)
    string(REPLACE "." "" warpgauge_architectures "${warpgauge_architectures}")
    list(REMOVE_DUPLICATES warpgauge_architectures)
  else()
    set(warpgauge_architectures 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${warpgauge_architectures}" CACHE STRING "CUDA architectures")
endif()
