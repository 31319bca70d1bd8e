#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/passes/pipeline.hpp"

namespace percuda::emit {

struct CudaParameter {
  enum class Meaning {
    Elements,     // Of array number `index`.
    Extent,       // Of that array, along `axis`.
    Input,        // Number `index`.
    FirstOfAxis,  // Where this launch starts in a grid too big for one.
    Fault,
  };

  Meaning meaning;
  ir::Primitive type;  // U64 for a pointer.
  std::size_t index = 0;
  int axis = 0;
};

// What a failing cell reports, by the site's number.
struct FaultSite {
  std::shared_ptr<const ir::Fault> fault;
  std::vector<ir::Primitive> value_types;
};

struct CudaKernel {
  std::string text;  // A whole file, with the prelude.
  std::string entry;
  std::vector<CudaParameter> parameters;
  std::vector<FaultSite> sites;
  // The axes of the grid, the last of which runs along CUDA's x. With none, it runs as one thread.
  int axes = 0;
};

// If it is `stoppable`, its loops look now and then for the host's signal to stop.
CudaKernel emit_cuda(const ir::Kernel& kernel, bool stoppable);

// A file for people: the kernel for when all its preconditions hold, and the one for when none do.
std::string list_cuda(const ir::Plan& plan);

}  // namespace percuda::emit
