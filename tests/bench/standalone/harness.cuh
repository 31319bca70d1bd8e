// What the programs that standalone.pl writes have in common.

#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

inline void check(const char* error) {
  if (!error) return;
  std::fprintf(stderr, "%s\n", error);
  std::exit(1);
}
inline void check(cudaError_t status) { check(status == cudaSuccess ? nullptr : cudaGetErrorString(status)); }

template <class Element>
class DeviceArray {
 public:
  // `shape` is as NumPy writes it.
  DeviceArray(size_t size, std::string shape, bool is_random) : host_(size), shape_(std::move(shape)) {
    std::minstd_rand generator(size);
    const double step = std::is_integral_v<Element> ? 1 : 0x1p-24;
    if (is_random)
      std::generate(host_.begin(), host_.end(), [&] { return Element(generator() >> 7) * step; });
    check(cudaMalloc(&data, bytes()));
    check(cudaMemcpy(data, host_.data(), bytes(), cudaMemcpyHostToDevice));
  }

  void save(const char* path) {
    check(cudaMemcpy(host_.data(), data, bytes(), cudaMemcpyDeviceToHost));
    const char* const kind = !std::is_integral_v<Element> ? "f" : std::is_signed_v<Element> ? "i" : "u";
    std::string header = std::string("\x93NUMPY\1\0\x76\0", 10) + "{'descr': '<" + kind +
                         std::to_string(sizeof(Element)) + "', 'fortran_order': False, 'shape': " + shape_ +
                         "}";
    header.resize(127, ' ');
    std::ofstream file(path, std::ios::binary);
    (file << header << '\n').write(reinterpret_cast<const char*>(host_.data()), bytes());
  }

  Element* data = nullptr;

 private:
  size_t bytes() const { return host_.size() * sizeof(Element); }

  std::vector<Element> host_;
  std::string shape_;
};

template <class Measure>
double median_of(Measure measure) {
  std::vector<double> seconds(21);
  std::generate(seconds.begin(), seconds.end(), measure);
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// Between two events around the call, as `percudac bench` times a run.
template <class Enqueue>
double seconds_on_gpu(Enqueue enqueue) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  return median_of([&] {
    check(cudaEventRecord(start));
    check(enqueue());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3;
  });
}

template <class Launch>
double seconds_on_host(Launch launch) {
  return median_of([&] {
    const auto start = std::chrono::steady_clock::now();
    check(launch());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}
