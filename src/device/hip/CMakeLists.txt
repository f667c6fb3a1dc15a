target_sources(warpgauge PRIVATE
  device_info.cpp
  left_out.cpp
  occupancy.cpp
  pages.cpp
  platform.cpp
  ../no_tracing.cpp
  ../../measure/no_graph_brackets.cpp)

# HIP declares its calls for capture and for the heuristic only to nvcc there.
if(WARPGAUGE_HIP_VENDOR STREQUAL "nvidia")
  set_source_files_properties(occupancy.cpp ../calls.cpp TARGET_DIRECTORY warpgauge
                              PROPERTIES LANGUAGE CUDA)
endif()
