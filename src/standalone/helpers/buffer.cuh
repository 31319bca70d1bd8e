#pragma once

#include <cuda_runtime.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "src/prelude/base.hpp"

namespace pc {

// A stream, and the first error of a call's work on it.
class Status {
 public:
  const cudaStream_t stream;

  Status(cudaStream_t on, int bits_of_sizes) : stream(on), bits_of_sizes_(bits_of_sizes) { message_.clear(); }
  Status(const Status&) = delete;

  // Null, or a message that lasts until this thread's next call.
  const char* error() const { return message_.empty() ? nullptr : message_.c_str(); }

  template <class... Words>
  bool require(bool condition, Words... words) {
    if (!condition && !error()) ((message_ += words), ...);
    return !error();
  }

  bool succeeds(cudaError_t status) {
    has_cuda_failed_ |= status != cudaSuccess;
    return status == cudaSuccess ? !error() : require(false, "CUDA: ", cudaGetErrorString(status));
  }

  // Forgets the error, unless it is CUDA's.
  bool recover() {
    if (!has_cuda_failed_) message_.clear();
    return !error();
  }

  template <class Number>
  std::int64_t size_from(const char* what, const char* name, Number value) {
    const bool fits = double(value) > -1 && double(value) < double(1ULL << bits_of_sizes_);
    const char* const limit = bits_of_sizes_ == 30 ? "2**30" : "2**62";
    return require(fits, what, name, " must be from 0 to below ", limit) ? std::int64_t(value) : 0;
  }

  bool synchronize() { return succeeds(cudaStreamSynchronize(stream)); }

  bool copy(void* target, const void* source, size_t bytes) {
    return !error() && succeeds(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream));
  }

  bool download(void* target, const void* source, size_t bytes) {
    return copy(target, source, bytes) && synchronize();
  }

 private:
  static std::string& message_of_thread() {
    thread_local std::string text;
    return text;
  }

  std::string& message_ = message_of_thread();
  const int bits_of_sizes_;
  bool has_cuda_failed_ = false;
};

// An array that moves between the host and the GPU when it is needed on the other side.
class Buffer {
 public:
  const char* const name;
  const size_t bytes_of_element;
  std::vector<std::int64_t> shape;
  char* given = nullptr;  // The caller's memory, if it is the caller's array.
  bool was_fetched = false;
  std::function<void(char*)> fill;  // Writes the first contents. Without it, they are zeros.

  Buffer(Status& status, const char* title, size_t element_bytes, std::vector<std::int64_t> extents)
      : name(title), bytes_of_element(element_bytes), status_(status) {
    reshape(std::move(extents));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { drop_contents(); }

  std::int64_t size() const { return size_; }
  size_t bytes() const { return size_ * bytes_of_element; }
  bool is_on_device() const { return is_on_device_; }
  bool is_only_on_device() const { return is_on_device_ && !is_on_host_; }

  // It starts again from its first contents.
  void reshape(std::vector<std::int64_t> extents) {
    drop_contents();
    shape = std::move(extents);
    double count = 1;
    for (const std::int64_t extent : shape)
      count *= double(status_.size_from("each extent of ", name, extent));
    size_ = status_.size_from("the size of ", name, count);
  }

  void adopt(char* elements, bool may_write) {
    cudaPointerAttributes place{};
    if (!status_.succeeds(cudaPointerGetAttributes(&place, elements))) return;
    given = elements;
    may_write_ = may_write;
    is_on_device_ = place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
    is_on_host_ = may_be_in_transit_ = !is_on_device_;
    (is_on_device_ ? device_ : host_) = elements;
  }

  // It then needs no allocation on the GPU.
  void place_at(char* on_device) { device_ = on_device; }

  // The same for the host.
  void place_on_host_at(char* room) { host_ = room; }
  bool has_host_address() const { return host_ != nullptr; }

  bool conflicts_with(const Buffer& other) const {
    return (may_write_ || other.may_write_) && given && other.given && given < other.given + other.bytes() &&
           other.given < given + bytes();
  }

  // These two give the address on the GPU.
  template <class Element>
  Element* to_read() {
    if (!is_on_device_ && bytes() > 0 && !status_.error()) upload();
    return reinterpret_cast<Element*>(device_);
  }

  template <class Element>
  Element* to_write() {
    Element* const elements = to_read<Element>();
    is_on_host_ &= !is_on_device_;
    return elements;
  }

  // It does not change, but only `fetch` puts the elements there.
  char* host_address() {
    if (!host_ && bytes() > 0) {
      host_ = own_host_ = static_cast<char*>(std::calloc(bytes(), 1));
      status_.require(host_ != nullptr, "out of memory for ", name);
    }
    return host_;
  }

  bool fetch(bool for_writing) {
    if (bytes() == 0) return true;
    if (std::exchange(may_be_in_transit_, false) && !status_.synchronize()) return false;
    if (!is_on_host_) {
      if (!host_address() || (is_on_device_ && !status_.download(host_, device_, bytes()))) return false;
      if (!is_on_device_ && fill) fill(host_);
      is_on_host_ = was_fetched = true;
    }
    is_on_device_ &= !for_writing;
    return true;
  }

  // Zero for an element that does not exist.
  template <class Element>
  Element peek(std::initializer_list<std::int64_t> subscripts) {
    const std::int64_t offset = offset_of(subscripts);
    Element value{};
    if (offset >= 0 && is_only_on_device()) {
      status_.download(&value, device_ + offset * sizeof value, sizeof value);
    } else if (offset >= 0 && fetch(false)) {
      value = reinterpret_cast<Element*>(host_)[offset];
    }
    return value;
  }

  template <class Element>
  void poke(std::initializer_list<std::int64_t> subscripts, Element value) {
    const std::int64_t offset = offset_of(subscripts);
    if (size_ == 1 && !given) is_on_device_ = false;
    if (offset >= 0 && fetch(true)) reinterpret_cast<Element*>(host_)[offset] = value;
  }

  // Brings the caller's memory up to date.
  void give_back() {
    if (!given || status_.error()) return;
    if (given == host_ && !is_on_host_) fetch(false);
    if (given == device_ && !is_on_device_) upload();
  }

 private:
  void upload() {
    if (!device_ && status_.succeeds(cudaMalloc(&own_device_, bytes()))) device_ = own_device_;
    if (!device_ || (fill && !fetch(false))) return;
    is_on_device_ = is_on_host_ ? status_.copy(device_, host_, bytes())
                                : status_.succeeds(cudaMemsetAsync(device_, 0, bytes(), status_.stream));
    may_be_in_transit_ = given && given == host_;
  }

  std::int64_t offset_of(std::initializer_list<std::int64_t> subscripts) const {
    std::int64_t offset = 0;
    auto extent = shape.begin();
    for (const std::int64_t subscript : subscripts) {
      if (subscript < 0 || subscript >= *extent || size_ == 0) return -1;
      offset = offset * *extent++ + subscript;
    }
    return offset;
  }

  void drop_contents() {
    std::free(own_host_);
    if (own_device_) cudaFree(own_device_);
    host_ = device_ = own_host_ = own_device_ = nullptr;
    is_on_host_ = is_on_device_ = false;
  }

  Status& status_;
  std::int64_t size_ = 0;
  char* host_ = nullptr;
  char* device_ = nullptr;
  char* own_host_ = nullptr;
  char* own_device_ = nullptr;
  bool is_on_host_ = false;
  bool is_on_device_ = false;
  bool may_write_ = false;
  bool may_be_in_transit_ = false;  // The stream copies pinned memory after the call that asks for it.
};

}  // namespace pc
