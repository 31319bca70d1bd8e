// The block-level samples, written in CUDA C. Each is timed as `percudac bench` times a kernel: a warm-up,
// then the median of repeats between two events on an idle GPU.
//
//   blocks time  KERNEL N    in seconds, on random data
//   blocks print KERNEL N    the array that it writes, on percudac's `iota` data
//
// Both print JSON.

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

__global__ void __launch_bounds__(256)
    tiled_product(const float* __restrict__ p, const float* __restrict__ q, float* __restrict__ product,
                  int rows, int inner, int columns) {
  __shared__ float p_tile[16][16];
  __shared__ float q_tile[16][16];
  const int row = threadIdx.y;
  const int column = threadIdx.x;
  const int x = blockIdx.y * 16 + row;
  const int y = blockIdx.x * 16 + column;
  float sum = 0;
  for (int first = 0; first < inner; first += 16) {
    p_tile[row][column] = x < rows && first + column < inner ? p[x * inner + first + column] : 0;
    q_tile[row][column] = first + row < inner && y < columns ? q[(first + row) * columns + y] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += p_tile[row][k] * q_tile[k][column];
    __syncthreads();
  }
  if (x < rows && y < columns) product[x * columns + y] = sum;
}

__device__ float warp_sum(float value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  return value;
}

__global__ void __launch_bounds__(256)
    shuffle_sum(const float* __restrict__ values, float* total, int count) {
  __shared__ float of_warp[8];
  const int x = blockIdx.x * 256 + threadIdx.x;
  const int lane = threadIdx.x % 32;
  float sum = warp_sum(x < count ? values[x] : 0, 32);
  if (lane == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(lane < 8 ? of_warp[lane] : 0, 8);
  if (lane == 0) atomicAdd(total, sum);
}

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// It lasts until the program ends.
float* on_device(const std::vector<float>& values) {
  float* copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(float)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return copy;
}

template <class Launch>
float median_seconds(Launch launch) {
  cudaEvent_t before, after;
  check(cudaEventCreate(&before));
  check(cudaEventCreate(&after));
  std::vector<float> milliseconds(21);
  for (float& elapsed : milliseconds) {
    check(cudaDeviceSynchronize());
    check(cudaEventRecord(before));
    launch();
    check(cudaEventRecord(after));
    check(cudaEventSynchronize(after));
    check(cudaEventElapsedTime(&elapsed, before, after));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return milliseconds[milliseconds.size() / 2] / 1000;
}

void run(bool is_timed, bool is_product, int n) {
  std::vector<float> input(is_product ? n * n : n);
  std::iota(input.begin(), input.end(), 0);
  std::minstd_rand generator;
  if (is_timed) std::generate(input.begin(), input.end(), [&] { return generator() * 0x1p-31f; });
  std::vector<float> output(is_product ? n * n : 1);
  const float* const first = on_device(input);
  const float* const second = is_product ? on_device(input) : nullptr;
  float* const written = on_device(output);
  const auto launch = [&] {
    if (is_product) {
      tiled_product<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(first, second, written, n, n, n);
    } else {
      shuffle_sum<<<(n + 255) / 256, 256>>>(first, written, n);
    }
    check(cudaGetLastError());
  };
  launch();
  check(cudaMemcpy(output.data(), written, output.size() * sizeof(float), cudaMemcpyDeviceToHost));
  if (is_timed) output = {median_seconds(launch)};
  for (const float& value : output) std::printf("%s%.9g", &value == output.data() ? "[" : ",", value);
  std::puts("]");
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 4) throw std::runtime_error("usage: blocks time|print tiled_product|shuffle_sum N");
    run(std::string(words[1]) == "time", std::string(words[2]) == "tiled_product", std::stoi(words[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
