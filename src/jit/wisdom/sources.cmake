target_sources(warpgauge_launch PRIVATE
  "${CMAKE_CURRENT_LIST_DIR}/compiled.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/current_device.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/file.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/source_hash.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/wisdom.cpp")
