// What the runner and the gpu engine do to launch one kernel, as C++.

#pragma once

#include <string>

#include "src/standalone/operands.hpp"
#include "src/standalone/versions.hpp"

namespace percuda::standalone {

// What differs if the kernel is part of a plain kernel's loop. All is C++.
struct LoopContext {
  // Statements for before a version that may fail, and for one that may fail where serial code would not.
  std::string before_failure;
  std::string before_bail_out;
  std::string largest_size;  // Of its arrays.
};

struct Dispatch {
  std::string kernels;  // Each version's function.
  std::string body;     // Chooses a version, and puts it on the stream.
  bool can_fail;
};

Dispatch print_dispatch(const Repertoire& repertoire, Operands operands, const LoopContext* loop = nullptr);

}  // namespace percuda::standalone
