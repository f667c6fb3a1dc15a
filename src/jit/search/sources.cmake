target_sources(warpgauge_launch PRIVATE "${CMAKE_CURRENT_LIST_DIR}/search.cpp")
