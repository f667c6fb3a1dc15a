// The job that both versions of the large sum share, so that their times compare.
#pragma once

#include "benchmarks/references.cuh"

struct ReduceCase {
  explicit ReduceCase(wg::Case& c)
      : n(c.get<std::size_t>("n")), values(c.input<float>(n)), total(c.output<float>(1)) {
    references::expect_total(c, total, values);
  }

  std::size_t n;
  wg::Buffer<float> values;
  wg::Buffer<float> total;
};
