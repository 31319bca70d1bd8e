#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::emit {

// One of an emitted function's parameters.
struct Parameter {
  enum class Meaning {
    Elements,     // Of array number `index`.
    Extent,       // Of that array, along `axis`.
    Input,        // Number `index`.
    FirstOfAxis,  // Where this part of the grid starts.
    EndOfAxis,    // And where it ends.
    Fault,        // Where to report an error.
  };

  Meaning meaning;
  ir::Primitive type;  // U64 for a pointer.
  std::size_t index = 0;
  int axis = 0;
};

// What a failing cell reports, by the site's number.
struct FaultSite {
  std::shared_ptr<const ir::Fault> fault;
  std::vector<ir::Primitive> value_types;  // I128 for a boxed number, which may turn out to be a fraction.
};

struct Emitted {
  std::string text;  // A whole file, with the prelude.
  std::string entry;
  std::vector<Parameter> parameters;
  std::vector<FaultSite> sites;
  std::vector<std::shared_ptr<const ir::Message>> messages;  // By the number that a printing cell gives.
  int axes = 0;            // Of the grid. With none, the function is to run once.
  std::vector<int> block;  // Of a block-level kernel, whose faults and prints number threads and not cells.
  // All threads of a block come to the same barriers and shuffles.
  bool threads_stay_together = true;
};

}  // namespace percuda::emit
