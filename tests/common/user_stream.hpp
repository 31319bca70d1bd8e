#pragma once

#include <dlfcn.h>

#include "runtime/cuda/device.hpp"

namespace percuda::tests {

// A non-blocking stream, such as a program that embeds PerCUDA makes for itself.
class UserStream {
 public:
  explicit UserStream(const cuda::Device& device) : context_(device) {
    constexpr unsigned non_blocking = 1;
    cuda::check(entry<cuda::Stream*, unsigned>("cuStreamCreate")(&handle_, non_blocking), "make a stream");
  }
  UserStream(const UserStream&) = delete;
  UserStream& operator=(const UserStream&) = delete;
  ~UserStream() { entry<cuda::Stream>("cuStreamDestroy_v2")(handle_); }

  cuda::Stream handle() const { return handle_; }

 private:
  template <class... Parameters>
  static cuda::api::Entry<cuda::api::Result(Parameters...)> entry(const char* symbol) {
    void* loaded_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return reinterpret_cast<cuda::api::Result (*)(Parameters...)>(dlsym(loaded_driver, symbol));
  }

  cuda::ContextScope context_;
  cuda::Stream handle_{};
};

}  // namespace percuda::tests
