// wisdom_lookup DIR GPU BENCHMARK [i|r|t AXIS VALUE]...
// Prints what a compiled kernel would pick, so that the Python tests can check the writer against
// the reader. The letter says whether the value is an integer, a real number or a text.
#include <cstdio>
#include <string>
#include <vector>

#include "launch/wisdom/compiled_kernels.hpp"

int main(int count, char** arguments) {
  using namespace warpgauge;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.empty() || words.size() % 3 != 0) return 2;
  Parameters workload;
  for (std::size_t i = 3; i < words.size(); i += 3) {
    const std::string& text = words[i + 2];
    workload.set(words[i + 1], words[i] == "i"   ? Value(std::stoll(text))
                               : words[i] == "r" ? Value(std::stod(text))
                                                 : Value(text));
  }
  const detail::WisdomAddress address = detail::wisdom_address(words[2], workload);
  const Wisdom wisdom = Wisdom::load(address.key, words[0]);
  for (const std::string& warning : wisdom.warnings()) {
    std::fprintf(stderr, "%s\n", warning.c_str());
  }
  std::puts(wisdom.select({words[1], 90, address.problem_size, "", {}}).reason.c_str());
}
