// What the programs that calls.t writes have in common.

#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

// The linker sends the standalone file's copies through here.
inline size_t bytes_copied = 0;
extern "C" cudaError_t __real_cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t);
extern "C" cudaError_t __wrap_cudaMemcpyAsync(void* target, const void* source, size_t bytes,
                                              cudaMemcpyKind kind, cudaStream_t stream) {
  cudaPointerAttributes to{}, from{};
  cudaPointerGetAttributes(&to, target);
  cudaPointerGetAttributes(&from, source);
  if (to.type != from.type) bytes_copied += bytes;
  return __real_cudaMemcpyAsync(target, source, bytes, kind, stream);
}

// The elements of a .npy file, on the host or on the GPU. They go to another file at the end.
template <class Element>
class TestArray {
 public:
  TestArray(const std::string& source, std::string target, size_t size, bool on_gpu)
      : host_(size), target_(std::move(target)) {
    std::ifstream(source, std::ios::binary).seekg(128).read(reinterpret_cast<char*>(host_.data()), bytes());
    data = host_.data();
    if (on_gpu && size > 0 && cudaMalloc(&data, bytes()) == cudaSuccess)
      cudaMemcpy(data, host_.data(), bytes(), cudaMemcpyDefault);
    cudaDeviceSynchronize();
  }

  ~TestArray() {
    if (data != host_.data()) cudaMemcpy(host_.data(), data, bytes(), cudaMemcpyDefault), cudaFree(data);
    std::ofstream(target_, std::ios::binary).write(reinterpret_cast<const char*>(host_.data()), bytes());
  }

  Element* data;

 private:
  size_t bytes() const { return host_.size() * sizeof(Element); }

  std::vector<Element> host_;
  std::string target_;
};

template <class Workspace>
Workspace* new_workspace() {
  Workspace* workspace = nullptr;
  cudaMalloc(&workspace, sizeof *workspace);
  cudaMemset(workspace, 0, sizeof *workspace);
  return workspace;
}

inline std::string text_of(double number) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.17g", number);
  return digits;
}
inline std::string text_of(int64_t number) { return std::to_string(number); }
inline std::string text_of(uint64_t number) { return std::to_string(number); }
template <class Made, class = decltype(Made::rank)>
std::string text_of(const Made& array) {
  int64_t size = array.rank > 0;
  for (int axis = 0; axis < array.rank; ++axis) size *= array.extents[axis];
  std::string text = "made";
  for (int64_t at = 0; at < size; ++at) text += " " + text_of(array.elements[at]);
  std::free(array.elements);
  return text;
}
// One of the call's arrays is known by its first element.
template <class Element>
std::string text_of(const Element* array) {
  Element first{};
  if (array) cudaMemcpy(&first, array, sizeof first, cudaMemcpyDefault);
  return text_of(double(first));
}

inline void report(const char* label, const char* error, std::initializer_list<std::string> results) {
  std::printf("%s\t%zu\t%s", label, bytes_copied, error ? error : "");
  for (const std::string& result : results) std::printf("\t%s", result.c_str());
  std::puts("");
  bytes_copied = 0;
}
