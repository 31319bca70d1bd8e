#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/jit/linker.hpp"
#include "runtime/jit/toolchain.hpp"
#include "src/support/diagnostic.hpp"

// Turns C++ text into machine code in this process. The target is the host, or the LLVM CPU that PERCUDA_CPU
// names, less any instructions that the host lacks. All of this is safe from many threads and after a fork.
namespace percuda::jit {

// Does not load LLVM. So if LLVM was removed after PerCUDA was built, only `build` can find that out: it
// fails with Code::Unavailable, and from then on this says the same.
std::optional<Diagnostic> why_unavailable();

// The size and the number of the target's widest vector registers. Neither loads LLVM.
int vector_bytes();
int vector_registers();

// Owns machine code.
class Code {
 public:
  explicit Code(LinkedObject object) : object_(std::move(object)) {}
  Code(Code&&) = default;
  Code& operator=(Code&&) = default;

  // An `extern "C"` function of the text.
  template <class Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(find(name));
  }

 private:
  AnyFunction* find(const std::string& name) const;

  LinkedObject object_;
};

// Compiles C++20 that includes nothing, or takes it from the disk cache. The text may call libc and libm.
// Only innermost loops are vectorised, and products are fused only under `#pragma clang fp contract(fast)`.
// Globals must have constant initialisers.
Code build(const std::string& cpp_text);

// What `build` would take from the disk cache. It never compiles, loads LLVM or waits for another thread's
// compile.
std::optional<Code> find_cached(const std::string& cpp_text);

// The device code of CUDA text that includes nothing, as OpenCL C. See runtime/opencl/translation.hpp. It
// goes through the disk cache.
OpenClProgram as_opencl(const std::string& cuda_text, const OpenClOptions& options);

// The kernels that CUDA text defines, as far as Clang can tell without a toolkit. The headers that it
// includes in quotes are looked for beside `file`. Without LLVM, there are none.
std::vector<CudaKernel> kernels_in_cuda(const std::string& file, const std::string& text);

// C++ or CUDA as clang-format lays it out. Without LLVM, it stays as it is.
std::string formatted(const std::string& text);

}  // namespace percuda::jit
