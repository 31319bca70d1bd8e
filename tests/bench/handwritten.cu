// The benchmark's kernels, written by hand as naive CUDA: one thread for a cell, the last subscript along x.
// Three more stand for the best that is to be had: `cublas`, `saxpy_wide` and `copy`.
//
//   handwritten time  KERNEL ARG...    the median time with the best of the usual block shapes
//   handwritten print KERNEL ARG...    the array that it writes, flattened
//
// The arguments are percudac's, in parameter order, and the timing is that of `percudac bench`: a warm-up,
// then repeats that each start from the same data, between two events on an idle GPU. Both print JSON.

#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

__global__ void mandelbrot(int* out, int rows, int columns, int limit) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows || column >= columns) return;
  const double cr = -2 + 3.0 * column / columns;
  const double ci = -1.5 + 3.0 * row / rows;
  double zr = 0;
  double zi = 0;
  int i = 0;
  while (i < limit && zr * zr + zi * zi <= 4) {
    const double next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
    ++i;
  }
  out[row * columns + column] = i;
}

__global__ void matmul(const float* __restrict__ left, const float* __restrict__ right,
                       float* __restrict__ out, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += right[k * n + column] * left[row * n + k];
  out[row * n + column] = sum;
}

__global__ void saxpy(float scale, const float* __restrict__ u, float* __restrict__ v, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = scale * u[i] + v[i];
}

// The grid is of groups of four.
__global__ void saxpy_wide(float scale, const float* __restrict__ u, float* __restrict__ v, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (4 * i + 4 <= n) {
    const float4 a = reinterpret_cast<const float4*>(u)[i];
    float4& b = reinterpret_cast<float4*>(v)[i];
    b = {scale * a.x + b.x, scale * a.y + b.y, scale * a.z + b.z, scale * a.w + b.w};
  } else {
    for (int at = 4 * i; at < n; ++at) v[at] = scale * u[at] + v[at];
  }
}

__global__ void stencil(const float* __restrict__ in, float* __restrict__ out, int rows, int columns) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row == 0 || column == 0 || row >= rows - 1 || column >= columns - 1) return;
  const int at = row * columns + column;
  out[at] = (in[at - columns] + in[at + columns] + in[at - 1] + in[at + 1]) / 4;
}

__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int rows, int columns) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows && column < columns) out[row * columns + column] = in[column * rows + row];
}

namespace {

enum class Fill { Zeros, Iota, Random };

__global__ void fill_floats(float* elements, int count, Fill fill, unsigned seed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned bits = (i + seed * 0x9E3779B9U) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 15) * 0xC2B2AE35U;
  elements[i] = fill == Fill::Iota ? i : ((bits ^ bits >> 13) >> 8) * 0x1p-24F;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int blocks_for(int threads, int block) { return (threads + block - 1) / block; }

// An array of rank 1 or 2 on the GPU, from "NAME:TYPE=FILL:SHAPE". Its elements are `f`, or `i` and zeros.
class Array {
 public:
  Array(const std::string& word, unsigned seed) : seed_(seed), is_integer_(word.find(":i=") != word.npos) {
    if (word.find("=iota:") != word.npos) fill_ = Fill::Iota;
    if (word.find("=random:") != word.npos) fill_ = Fill::Random;
    std::istringstream shape(word.substr(word.rfind(':') + 1));
    char times = 0;
    shape >> columns_;
    if (shape >> times) {
      rows_ = columns_;
      shape >> columns_;
    }
    float* elements = nullptr;
    check(cudaMalloc(&elements, bytes()));
    elements_.reset(elements);
    refill();
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  float* floats() const { return elements_.get(); }
  int* integers() const { return reinterpret_cast<int*>(elements_.get()); }

  void refill() const {
    if (fill_ == Fill::Zeros) return check(cudaMemset(floats(), 0, bytes()));
    fill_floats<<<blocks_for(count(), 256), 256>>>(floats(), count(), fill_, seed_);
  }

  void print() const { is_integer_ ? print_as<int>() : print_as<float>(); }

 private:
  struct Free {
    void operator()(float* elements) const { cudaFree(elements); }
  };

  int count() const { return rows_ * columns_; }
  std::size_t bytes() const { return count() * sizeof(float); }

  template <class Element>
  void print_as() const {
    std::vector<Element> elements(count());
    check(cudaMemcpy(elements.data(), floats(), bytes(), cudaMemcpyDeviceToHost));
    for (int i = 0; i < count(); ++i)
      std::printf("%c%.9g", i == 0 ? '[' : ',', static_cast<double>(elements[i]));
    std::puts("]");
  }

  unsigned seed_;
  bool is_integer_;
  Fill fill_ = Fill::Zeros;
  int rows_ = 1;
  int columns_ = 0;
  std::unique_ptr<float, Free> elements_;
};

struct Arguments {
  std::vector<Array> arrays;  // The kernel writes the last one, which gives the grid its shape.
  double scalar = 0;          // No kernel has two.
};

Arguments parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  for (const std::string& word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    if (value.find(':') == value.npos) {
      arguments.scalar = std::stod(value);
    } else {
      arguments.arrays.emplace_back(word, arguments.arrays.size());
    }
  }
  if (arguments.arrays.empty()) throw std::runtime_error("no argument is an array");
  return arguments;
}

using Launch = std::function<void(dim3 grid, dim3 block)>;

// cuBLAS counts by columns, so the operands change places. Its default mode rounds nothing to TF32.
Launch cublas_product(const float* left, const float* right, float* out, int n) {
  cublasHandle_t created = nullptr;
  if (cublasCreate(&created) != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cuBLAS does not start");
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  return [=](dim3, dim3) {
    const float one = 1;
    const float zero = 0;
    if (cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, right, n, left, n, &zero, out,
                    n) != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error("cuBLAS failed");
    }
  };
}

Launch launcher(const std::string& kernel, const Arguments& arguments) {
  const Array& out = arguments.arrays.back();
  const int rows = out.rows();
  const int columns = out.columns();
  const double scalar = arguments.scalar;
  const float* const in = arguments.arrays.front().floats();
  float* const floats = out.floats();
  int* const counts = out.integers();

  if (kernel == "mandelbrot") {
    return [=](dim3 grid, dim3 block) { mandelbrot<<<grid, block>>>(counts, rows, columns, scalar); };
  }
  if (kernel == "matmul") {
    const float* const right = arguments.arrays.at(1).floats();
    return [=](dim3 grid, dim3 block) { matmul<<<grid, block>>>(in, right, floats, scalar); };
  }
  if (kernel == "saxpy") {
    return [=](dim3 grid, dim3 block) { saxpy<<<grid, block>>>(scalar, in, floats, columns); };
  }
  if (kernel == "cublas") return cublas_product(in, arguments.arrays.at(1).floats(), floats, scalar);
  if (kernel == "saxpy_wide") {
    return [=](dim3 grid, dim3 block) {
      saxpy_wide<<<blocks_for(grid.x, 4), block>>>(scalar, in, floats, columns);
    };
  }
  if (kernel == "copy") {
    const std::size_t bytes = sizeof(float) * rows * columns;
    return [=](dim3, dim3) { check(cudaMemcpyAsync(floats, in, bytes, cudaMemcpyDeviceToDevice)); };
  }
  if (kernel == "stencil") {
    return [=](dim3 grid, dim3 block) { stencil<<<grid, block>>>(in, floats, rows, columns); };
  }
  if (kernel == "transpose") {
    return [=](dim3 grid, dim3 block) { transpose<<<grid, block>>>(in, floats, rows, columns); };
  }
  throw std::runtime_error("there is no kernel " + kernel);
}

std::vector<dim3> usual_blocks(const Array& out) {
  if (out.rows() == 1) return {128, 256, 512, 1024};
  return {{16, 16}, {32, 8}, {32, 4}, {32, 16}, {32, 32}, {64, 4}, {128, 2}, {256, 1}, {8, 8}, {8, 32}};
}

using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

double time_once(const Launch& launch, const Array& out, dim3 block) {
  const Event start = make_event();
  const Event stop = make_event();
  const dim3 grid(blocks_for(out.columns(), block.x), blocks_for(out.rows(), block.y));
  out.refill();
  check(cudaDeviceSynchronize());
  check(cudaEventRecord(start.get()));
  launch(grid, block);
  check(cudaEventRecord(stop.get()));
  check(cudaEventSynchronize(stop.get()));
  check(cudaGetLastError());
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return milliseconds / 1e3;
}

double median_seconds(const Launch& launch, const Array& out, dim3 block, std::chrono::milliseconds budget) {
  time_once(launch, out, block);
  const auto deadline = std::chrono::steady_clock::now() + budget;
  std::vector<double> seconds;
  while (seconds.size() < 3 || (seconds.size() < 101 && std::chrono::steady_clock::now() < deadline)) {
    seconds.push_back(time_once(launch, out, block));
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// The winner is timed again, so that its luck in the heats does not count.
void print_best_time(const Launch& launch, const Array& out) {
  const std::vector<dim3> blocks = usual_blocks(out);
  std::vector<double> heats;
  for (const dim3 block : blocks)
    heats.push_back(median_seconds(launch, out, block, std::chrono::milliseconds(30)));
  const dim3 best = blocks[std::min_element(heats.begin(), heats.end()) - heats.begin()];
  const double seconds = median_seconds(launch, out, best, std::chrono::milliseconds(300));

  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  std::printf("{\"card\":\"%s\",\"block\":\"%ux%u\",\"run_seconds\":%.9f}\n", card.name, best.x, best.y,
              seconds);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() < 3) throw std::runtime_error("usage: handwritten time|print KERNEL ARG...");
    const Arguments arguments = parse_arguments({words.begin() + 2, words.end()});
    const Launch launch = launcher(words[1], arguments);
    const Array& out = arguments.arrays.back();
    if (words[0] == "time") {
      print_best_time(launch, out);
    } else {
      time_once(launch, out, usual_blocks(out).front());
      out.print();
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "handwritten: %s\n", error.what());
    return 1;
  }
}
