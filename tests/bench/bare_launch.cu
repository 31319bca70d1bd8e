// The floor under any call of a kernel: one launch through the driver, and a wait for it. Prints the seconds,
// as the median of several batches, and the name of the GPU.

#include <cuda.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

__global__ void increment(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }

int main() {
  constexpr int cells = 32;
  constexpr int launches = 5000;
  float* in = nullptr;
  float* out = nullptr;
  cudaFunction_t function = nullptr;
  cudaDeviceProp properties{};
  if (cudaMalloc(&in, cells * sizeof(float)) || cudaMalloc(&out, cells * sizeof(float)) ||
      cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(increment)) ||
      cudaGetDeviceProperties(&properties, 0)) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }

  void* arguments[] = {&in, &out};
  std::array<double, 11> seconds{};
  for (double& batch : seconds) {
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < launches; ++launch) {
      if (cuLaunchKernel(function, 1, 1, 1, cells, 1, 1, 0, nullptr, arguments, nullptr) ||
          cuStreamSynchronize(nullptr)) {
        std::fprintf(stderr, "the launch failed\n");
        return 1;
      }
    }
    batch = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches;
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("%g %s\n", seconds[seconds.size() / 2], properties.name);
}
