#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types the parameters that the option `memory` names.
class MemoryKinds {
 public:
  explicit MemoryKinds(Typing& all);

  Value sample(const core::Expr& expr);
  void place_parameters();

 private:
  const core::Kernel& source_;
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  Representations& representations_;
  Inputs& inputs_;
  ValueTyping& values_;
  ElementTyping& elements_;
};

}  // namespace percuda::specialise
