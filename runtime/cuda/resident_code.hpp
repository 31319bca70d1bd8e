#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/cuda/module.hpp"

namespace percuda::cuda {

// The runtime's own kernels on one device. Each is built on first use, and stays loaded. Threads may share
// it.
class ResidentCode {
 public:
  explicit ResidentCode(const Device& device) : device_(device) {}

  Function function(const std::string& cuda_text, const std::string& name);

 private:
  const Device& device_;
  std::mutex mutex_;
  std::map<std::string, Module> by_text_;
};

}  // namespace percuda::cuda
