// The options of kernels and of calls. Include percuda.hpp, and not this file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "error.hpp"

namespace percuda {
inline namespace v1 {

// While it is set, the calls that name it fail with PERCUDA_ERROR_INTERRUPTED.
class Cancellation {
 public:
  // Safe from another thread, and in a signal handler.
  void set(bool cancelled = true) noexcept { percuda_cancellation_set(handle_.get(), cancelled); }
  const percuda_cancellation* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<percuda_cancellation, detail::Freeing<percuda_cancellation_free>> handle_{
      detail::make<percuda_cancellation>(percuda_cancellation_create)};
};

// Each option that is set overrides the one in the kernel's `:Kernel(...)`.
struct KernelSettings {
  std::string name = {};  // Of the kernel, if the text has several.
  std::string file = {};  // What errors call the text.
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  percuda_precision precision = PERCUDA_PRECISION_DEFAULT;
  std::optional<bool> fast = {};
  std::optional<bool> parallel = {};
  double timeout_seconds = 0;
  std::optional<int> device = {};
  std::optional<bool> tune = {};

  // What each call may use. Zero is no limit.
  std::size_t memory_limit_bytes = 0;
  int threads = 0;
  std::optional<std::string> cache_folder = {};  // With "", nothing is cached on disk.

  // As in percuda_source.
  std::optional<std::string> parameters = {};  // If set, the text is an expression: "$price, $count".
  std::string attribute = {};                  // For a sub that is not marked: "size => 'out'".
  std::string library = {};                    // Helpers that the text can call.
  std::string library_file = {};
};

struct CallSettings {
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  std::optional<int> device = {};
  void* stream = nullptr;  // A CUstream or a cudaStream_t.
  const Cancellation* cancellation = nullptr;
  percuda_context context = PERCUDA_CONTEXT_LIST;
  std::uint64_t seed = 0;  // For `rand`, until the kernel calls `srand`.
  // Gets what the kernel prints. If it throws, it is not called again, and the call throws that at its end.
  std::function<void(percuda_channel, std::string_view)> print = {};
};

}  // namespace v1
}  // namespace percuda
