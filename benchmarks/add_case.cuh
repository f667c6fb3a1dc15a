// The job that every version of the large add shares, so that their times compare.
#pragma once

#include <warpgauge/warpgauge.hpp>

#include "benchmarks/references.cuh"

struct AddCase {
  explicit AddCase(wg::Case& c)
      : n(c.get<std::size_t>("n")),
        a(c.input<float>(n)),
        b(c.input<float>(n)),
        sum(c.output<float>(n)) {
    references::expect_sum(c, sum, a, b);
  }

  std::size_t n;
  wg::Buffer<float> a;
  wg::Buffer<float> b;
  wg::Buffer<float> sum;
};
