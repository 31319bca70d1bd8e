#pragma once

#include <cstddef>

#include "runtime/array/host_buffer.hpp"

namespace percuda::cpu {

// Lends compiled code `pc::scratch_bytes` of memory. Each thread keeps its own from call to call, so that the
// pages stay mapped and in its cache.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::byte* data() const { return buffer_.data(); }

 private:
  runtime::HostBuffer buffer_;
};

}  // namespace percuda::cpu
