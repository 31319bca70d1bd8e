#pragma once

// Puts one object file of our own compiler into memory. LLVM's linker would take longer to load than most
// cached kernels run, and the system's loader takes only shared objects, which LLVM alone cannot make.

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace percuda::jit {

using AnyFunction = void();

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* start) const;
};

struct LinkedObject {
  std::map<std::string, AnyFunction*> functions;
  std::unique_ptr<std::byte, Unmap> memory;  // Keeps the functions mapped.
};

// The object is trusted to be well formed. Fails with std::runtime_error if it needs a symbol that the system
// lacks or thread-local storage, and with std::system_error if the system refuses the memory.
LinkedObject link_object(std::string_view object_file);

}  // namespace percuda::jit
