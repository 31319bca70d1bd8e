#pragma once

// All that the linker knows of x86-64 and AArch64: the relocations of position-independent code in the small
// code model.

#include <cstddef>
#include <cstdint>

namespace percuda::jit {

// A symbol's entries in the procedure linkage table and in the global offset table, side by side. Code
// reaches libc through these, since it may be mapped too far away for a 32-bit offset.
struct Stub {
  std::uint64_t jump;  // Instructions that jump to the address that follows them.
  std::uint64_t address;
};

Stub stub_to(std::uint64_t address);

struct Relocation {
  std::uint32_t type;
  std::byte* place;
  const Stub* symbol;
  bool is_external;  // The symbol is.
  std::int64_t addend;
};

// Fails with std::runtime_error on an unknown type, or a value that does not fit.
void apply(const Relocation& relocation);

}  // namespace percuda::jit
