# Chooses the GPU architectures to compile for, unless the user or a parent project has.
#
# Include this before CUDA is enabled, which fills in the compiler's default. Call
# warpgauge_choose_architectures() after it, when the compiler is known.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  set(warpgauge_architectures_given TRUE)
else()
  set(warpgauge_architectures_given FALSE)
endif()

# Sets `out` to the distinct numbers that match `pattern` in a command's output, in rising order
# and without their dots. It is empty if the command fails.
function(warpgauge_numbers_from out pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text RESULT_VARIABLE status ERROR_QUIET)
  set(numbers "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "${pattern}" numbers "${text}")
    list(TRANSFORM numbers REPLACE "\\." "")
    list(REMOVE_DUPLICATES numbers)
    list(SORT numbers COMPARE NATURAL)
  endif()
  set(${out} "${numbers}" PARENT_SCOPE)
endfunction()

# Takes the GPUs present, as far as the compiler can serve them. Without any, the choice covers
# Turing to Hopper and, through PTX, what came later.
function(warpgauge_choose_architectures)
  if(warpgauge_architectures_given)
    return()
  endif()
  warpgauge_numbers_from(present "[0-9]+\\.[0-9]" nvidia-smi --query-gpu=compute_cap --format=csv,noheader)
  warpgauge_numbers_from(supported "[0-9]+" "${CMAKE_CUDA_COMPILER}" --list-gpu-arch)

  set(chosen "")
  foreach(gpu IN LISTS present)
    set(nearest_older "")
    foreach(architecture IN LISTS supported)
      if(architecture LESS gpu)
        set(nearest_older ${architecture})
      endif()
    endforeach()
    # Only nvcc has a list. Another compiler is trusted with every GPU.
    if(gpu IN_LIST supported OR NOT supported)
      list(APPEND chosen ${gpu})
    elseif(nearest_older)
      message(STATUS "warpgauge: this CUDA toolkit does not know the sm_${gpu} GPU, "
                     "so the driver will compile its kernels from PTX for compute_${nearest_older}")
      if(NOT nearest_older IN_LIST chosen)
        list(APPEND chosen ${nearest_older})
      endif()
    else()
      message(STATUS "warpgauge: the sm_${gpu} GPU is too old for this CUDA toolkit, so nothing is built for it")
    endif()
  endforeach()
  if(NOT chosen)
    set(chosen 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "CUDA architectures" FORCE)
endfunction()
