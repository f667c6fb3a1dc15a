#include "common/block_axes.hpp"

#include <regex>

namespace warpgauge::detail {
namespace {

// `names` captures the letter of the dimension, or nothing for the size of the whole block.
BlockAxes axes_named(const Parameters& parameters, const std::regex& names) {
  BlockAxes shape;
  BlockAxes whole;
  for (const Setting& setting : parameters) {
    std::smatch match;
    if (!std::regex_match(setting.axis, match, names)) continue;
    std::string& name = match[1].matched ? shape.at(std::tolower(*match[1].first) - 'x') : whole[0];
    if (name.empty()) name = setting.axis;
  }
  return shape == BlockAxes{} ? whole : shape;
}

}  // namespace

BlockAxes launch_block_axes(const Parameters& parameters) {
  static const std::regex names("block(?:_([xyz]))?");
  return axes_named(parameters, names);
}

BlockAxes block_axes(const Parameters& parameters) {
  static const std::regex names(R"([\W_]*(?:(?:thread[\W_]*)?block[\W_]*(?:size|dim|threads)?|)"
                                R"(threads[\W_]*per[\W_]*block|tpb)[\W_]*([xyz])?)",
                                std::regex::icase);
  const BlockAxes own = launch_block_axes(parameters);
  return own == BlockAxes{} ? axes_named(parameters, names) : own;
}

}  // namespace warpgauge::detail
