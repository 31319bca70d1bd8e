// What is known of a hand-written kernel's parameters. The compiled code gives their sizes, a C++ symbol
// their types, and the source their names, and the types that an `extern "C"` symbol lacks.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/jit/toolchain.hpp"
#include "src/support/storage.hpp"

namespace percuda::handwritten {

struct Parameter {
  enum class Kind {
    Number,
    Pointer,
    Word,    // PTX's integer, which may be of either sign, or an address.
    Record,  // A struct or a vector, by value.
    Unknown,
  };

  std::size_t bytes = 0;
  Kind kind = Kind::Unknown;
  std::optional<Storage> storage;  // Of the number, or of the elements. Any will do for a `void*`.
  bool is_const = false;
  std::string type;  // As C++ spells it, if it is known.
  std::string name;

  bool takes_arrays() const { return kind != Kind::Number && kind != Kind::Record && bytes == sizeof(void*); }
  bool is_written() const { return takes_arrays() && !is_const; }
};

struct Kernel {
  std::string symbol;
  std::vector<Parameter> parameters;
  std::string
      name;  // "blur", "image::blur" or "blur<float>"; with its parameters' types if it is overloaded.
};

// The kernels of compiled code, with what it says of them. Throws Code::Data if it is damaged.
std::vector<Kernel> kernels_in_ptx(std::string_view ptx);
std::vector<Kernel> kernels_in_cubin(std::string_view cubin);

// Names the kernels, sorts them, and adds what their symbols and declarations say.
void complete(std::vector<Kernel>& kernels, std::span<const jit::CudaKernel> declarations);

// "blur(const float* in, int n)".
std::string head_of(const Kernel& kernel);

}  // namespace percuda::handwritten
