// Takes the place of graph_brackets.cpp in a build for HIP.

#include "measure/brackets.hpp"

namespace warpgauge::detail {

std::unique_ptr<Brackets> make_graph_brackets() {
  throw NotCapturable("the graph timer needs CUDA");
}

}  // namespace warpgauge::detail
