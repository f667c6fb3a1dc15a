#include <warpgauge/main.hpp>

int main(int argc, char** argv) {
  return warpgauge::run(argc, argv);
}
