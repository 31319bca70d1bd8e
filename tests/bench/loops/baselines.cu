// The workloads in CUB, Thrust and hand-written CUDA. loops.pl describes the arguments and the output.
//
// Memory is allocated before the clock starts. A time is between two events on an idle GPU.

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

struct Job {
  bool is_random;
  int side;
  int steps;
};

struct Outcome {
  double seconds;
  double checksum;
};

template <class Element>
struct Filler {
  bool is_random;

  __device__ Element operator()(std::uint64_t at) const {
    if (!is_random) return at;
    std::uint64_t bits = (at + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (bits >> 11) * 0x1p-53 * (sizeof(Element) == 1 ? 256 : 1);
  }
};

template <class Element>
thrust::device_vector<Element> filled(const Job& job, std::size_t size) {
  thrust::device_vector<Element> elements(size);
  thrust::tabulate(elements.begin(), elements.end(), Filler<Element>{job.is_random});
  return elements;
}

template <class Element>
Element* raw(thrust::device_vector<Element>& elements) {
  return elements.data().get();
}

template <class Element>
double checksum(const Job& job, const thrust::device_vector<Element>& elements) {
  if (job.is_random) return 0;
  const thrust::host_vector<Element> here = elements;
  double sum = 0;
  for (std::size_t at = 0; at < here.size(); ++at) sum += (at % 7 + 1.0) * here[at];
  return sum;
}

double median_seconds(const std::function<void()>& reset, const std::function<void()>& run) {
  cudaEvent_t before;
  cudaEvent_t after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  std::vector<float> times;
  for (float spent = 0; times.size() < 3 || (times.size() < 301 && spent < 300); spent += times.back()) {
    reset();
    cudaDeviceSynchronize();
    cudaEventRecord(before);
    run();
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&times.emplace_back(), before, after);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / 1000;
}

int blocks_for(int threads, int block) { return (threads + block - 1) / block; }

// Gives Thrust the same scratch memory each time.
struct Scratch {
  using value_type = char;
  thrust::device_vector<char> bytes;

  char* allocate(std::size_t size) {
    if (bytes.size() < size) bytes.resize(size);
    return raw(bytes);
  }
  void deallocate(char*, std::size_t) {}
};

Outcome sum(const Job& job) {
  auto v = filled<float>(job, job.side);
  thrust::device_vector<double> total(1);
  Scratch scratch;
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, raw(v), raw(total), job.side);
  char* const room = scratch.allocate(bytes);
  return {median_seconds([] {}, [&] { cub::DeviceReduce::Sum(room, bytes, raw(v), raw(total), job.side); }),
          checksum(job, total)};
}

// Each lane has its own copy of the bins, in its own bank.
__global__ void count_bytes(const uint4* __restrict__ bytes, int words, unsigned long long* counts) {
  __shared__ unsigned bins[256][32];
  for (int at = threadIdx.x; at < 256 * 32; at += blockDim.x) bins[at / 32][at % 32] = 0;
  __syncthreads();
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < words; at += gridDim.x * blockDim.x) {
    const uint4 word = bytes[at];
    for (const unsigned part : {word.x, word.y, word.z, word.w}) {
      for (int shift = 0; shift < 32; shift += 8) atomicAdd(&bins[part >> shift & 255][threadIdx.x % 32], 1);
    }
  }
  __syncthreads();
  if (threadIdx.x >= 256) return;
  unsigned count = 0;
  for (int copy = 0; copy < 32; ++copy) count += bins[threadIdx.x][(threadIdx.x + copy) % 32];
  atomicAdd(&counts[threadIdx.x], count);
}

Outcome histogram(const Job& job) {
  auto bytes = filled<unsigned char>(job, job.side);
  thrust::device_vector<unsigned long long> counts(256);
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const auto run = [&] {
    count_bytes<<<2 * multiprocessors, 1024>>>(reinterpret_cast<uint4*>(raw(bytes)), job.side / 16,
                                               raw(counts));
  };
  return {median_seconds([&] { cudaMemset(raw(counts), 0, 256 * 8); }, run), checksum(job, counts)};
}

template <int Size>
struct alignas(16) Bytes {
  unsigned char at[Size];
};

__global__ void threshold_pixels(const Bytes<48>* __restrict__ rgb, Bytes<16>* __restrict__ out, int words,
                                 int threshold) {
  const int word = blockIdx.x * blockDim.x + threadIdx.x;
  if (word >= words) return;
  const Bytes<48> in = rgb[word];
  Bytes<16> made;
  for (int at = 0; at < 16; ++at) {
    const float grey = 0.299F * in.at[3 * at] + 0.587F * in.at[3 * at + 1] + 0.114F * in.at[3 * at + 2];
    made.at[at] = grey >= threshold + 1 ? 255 : 0;
  }
  out[word] = made;
}

Outcome binarise(const Job& job) {
  const int pixels = job.side * job.side;
  auto rgb = filled<unsigned char>(job, 3 * pixels);
  thrust::device_vector<unsigned char> out(pixels);
  const auto run = [&] {
    threshold_pixels<<<blocks_for(pixels / 16, 256), 256>>>(
        reinterpret_cast<Bytes<48>*>(raw(rgb)), reinterpret_cast<Bytes<16>*>(raw(out)), pixels / 16, 128);
  };
  return {median_seconds([] {}, run), checksum(job, out)};
}

__global__ void step(double* v, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = i < 5 ? v[i] * 2 : v[i];
}

Outcome steps(const Job& job) {
  const auto start = filled<double>(job, job.side);
  auto v = start;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int at = 0; at < job.steps; ++at)
    step<<<blocks_for(job.side, 256), 256, 0, stream>>>(raw(v), job.side);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph);
  return {median_seconds([&] { v = start; }, [&] { cudaGraphLaunch(replay, nullptr); }), checksum(job, v)};
}

// The bits of doubles that are not negative have the same order.
__global__ void relax_round(const double* __restrict__ u, double* __restrict__ v, int n,
                            unsigned long long* change) {
  __shared__ double of_row[8];
  const int i = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const int j = blockIdx.x * blockDim.x + threadIdx.x + 1;
  double most = 0;
  if (i < n - 1 && j < n - 1) {
    const int at = i * n + j;
    v[at] = (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) / 4 + 0.001;
    most = fabs(v[at] - u[at]);
  }
  for (int apart = 16; apart > 0; apart /= 2) most = fmax(most, __shfl_xor_sync(~0U, most, apart));
  if (threadIdx.x == 0) of_row[threadIdx.y] = most;
  __syncthreads();
  if (threadIdx.x != 0 || threadIdx.y != 0) return;
  for (const double other : of_row) most = fmax(most, other);
  atomicMax(change, __double_as_longlong(most));
}

Outcome relax(const Job& job) {
  const int n = job.side;
  const auto start = filled<double>(job, n * n);
  auto u = start;
  auto v = start;
  thrust::device_vector<unsigned long long> there(1);
  double* change = nullptr;
  cudaMallocHost(&change, sizeof *change);
  int rounds = 0;
  const auto reset = [&] {
    u = start;
    v = job.is_random ? thrust::device_vector<double>(n * n) : start;
  };
  const auto run = [&] {
    *change = 1e300;
    for (rounds = 0; *change > 0 && rounds < job.steps; ++rounds, u.swap(v)) {
      cudaMemsetAsync(raw(there), 0, sizeof *change);
      relax_round<<<dim3(blocks_for(n, 32), blocks_for(n, 8)), dim3(32, 8)>>>(raw(u), raw(v), n, raw(there));
      cudaMemcpy(change, raw(there), sizeof *change, cudaMemcpyDeviceToHost);
    }
  };
  return {median_seconds(reset, run), rounds + 2 * *change};
}

__global__ void pull_of_all(const double* __restrict__ position, const double* __restrict__ mass,
                            double* __restrict__ pull, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double sum[3] = {};
  for (int j = 0; j < n; ++j) {
    double apart[3];
    for (int axis = 0; axis < 3; ++axis) apart[axis] = position[3 * j + axis] - position[3 * i + axis];
    const double r2 = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + 0.01;
    const double strength = mass[j] / (r2 * sqrt(r2));
    for (int axis = 0; axis < 3; ++axis) sum[axis] += apart[axis] * strength;
  }
  for (int axis = 0; axis < 3; ++axis) pull[3 * i + axis] = sum[axis];
}

Outcome nbody(const Job& job) {
  auto position = filled<double>(job, 3 * job.side);
  auto mass = filled<double>(job, job.side);
  auto pull = position;
  const auto run = [&] {
    pull_of_all<<<blocks_for(job.side, 256), 256>>>(raw(position), raw(mass), raw(pull), job.side);
  };
  return {median_seconds([] {}, run), checksum(job, pull)};
}

Outcome prefix_sum(const Job& job) {
  const auto v = filled<double>(job, job.side);
  auto out = v;
  Scratch scratch;
  const auto run = [&] {
    thrust::inclusive_scan(thrust::cuda::par(scratch), v.begin(), v.end(), out.begin());
  };
  return {median_seconds([] {}, run), checksum(job, out)};
}

Outcome sort(const Job& job) {
  const auto start = filled<double>(job, job.side);
  auto v = start;
  Scratch scratch;
  const auto run = [&] {
    thrust::sort(thrust::cuda::par(scratch), v.begin(), v.end(), thrust::greater<double>());
  };
  return {median_seconds([&] { v = start; }, run), checksum(job, v)};
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, Outcome (*)(const Job&)> workloads{
      {"sum", sum},     {"histogram", histogram}, {"binarise", binarise},     {"steps", steps},
      {"relax", relax}, {"nbody", nbody},         {"prefix_sum", prefix_sum}, {"sort", sort}};
  for (int at = 1; at + 3 < count; at += 4) {
    const Outcome outcome = workloads.at(words[at])(
        {words[at + 1] == std::string("random"), std::stoi(words[at + 2]), std::stoi(words[at + 3])});
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
      std::fprintf(stderr, "%s: %s\n", words[at], cudaGetErrorString(status));
      return 1;
    }
    std::printf("%.9g %.17g\n", outcome.seconds, outcome.checksum);
  }
}
