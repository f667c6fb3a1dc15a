target_sources(warpgauge_launch PRIVATE "${CMAKE_CURRENT_LIST_DIR}/source_hash.cpp")
