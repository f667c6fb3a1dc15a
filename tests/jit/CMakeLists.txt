foreach(part describe runtime wisdom)
  include(${part}.cmake OPTIONAL)
endforeach()
