target_sources(warpgauge_launch PRIVATE
  runtime/sha1.cpp)
