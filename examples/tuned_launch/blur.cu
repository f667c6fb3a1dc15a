// A 3x3 binomial blur, whose edge pixels repeat. Each thread walks down `rows` rows and reuses
// their horizontal sums. The default is the textbook launch: 16x16 threads, one pixel each.

// clang-format off
#pragma kernel tune(block_x=16, 32, 64, 128, 256, 512) default(16)
#pragma kernel tune(block_y=1, 2, 4, 8, 16, 32) default(16)
#pragma kernel tune(rows=1, 2, 4, 8, 16) default(1)
#pragma kernel restriction(block_x * block_y >= 128, block_x * block_y <= 1024)
#pragma kernel problem_size(width, height) block_size(block_x, block_y)
#pragma kernel grid_divisor(block_x, block_y * rows)
#pragma kernel buffers(image[width * height], blurred[width * height])
template <int block_x, int block_y, int rows>
__global__ void blur(int width, int height, const unsigned short* __restrict__ image,
                     unsigned short* __restrict__ blurred) {
  // clang-format on
  const int x = blockIdx.x * block_x + threadIdx.x;
  const int top = (blockIdx.y * block_y + threadIdx.y) * rows;
  if (x >= width || top >= height) return;
  const int left = max(x - 1, 0);
  const int right = min(x + 1, width - 1);

  int sums[rows + 2];
#pragma unroll
  for (int i = 0; i < rows + 2; ++i) {
    const unsigned short* row = image + min(max(top + i - 1, 0), height - 1) * width;
    sums[i] = row[left] + 2 * row[x] + row[right];
  }
#pragma unroll
  for (int i = 0; i < rows; ++i) {
    if (top + i < height) {
      blurred[(top + i) * width + x] = (sums[i] + 2 * sums[i + 1] + sums[i + 2]) / 16;
    }
  }
}
