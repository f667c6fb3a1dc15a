#include "results/text_table.hpp"

#include <algorithm>

namespace warpgauge::detail {
namespace {

// In characters: UTF-8 continuation bytes take no room.
std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(),
                       [](unsigned char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string text_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    std::size_t width = 0;
    for (std::size_t i = 1; i < rows.size(); ++i)
      width = std::max(width, width_of(rows[i][column]));
    if (width == 0) continue;
    width = std::max(width, width_of(rows.front()[column]));
    const bool last = column + 1 == rows.front().size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string& cell = rows[i][column];
      lines[i] += std::string(2 + (last ? 0 : width - width_of(cell)), ' ') + cell;
    }
  }
  std::string table;
  for (const std::string& line : lines)
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return table;
}

}  // namespace warpgauge::detail
