#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types what threads do together: meetings, atomic functions and shared arrays.
class BlockTyping {
 public:
  explicit BlockTyping(Typing& all);

  void choose_block();
  ir::ExprPtr threads_along(int axis, const ir::ExprPtr& cells) const;
  void block_call(const core::BlockCall& call, Span span);
  void check_shared_memory() const;

 private:
  Value meet(const core::BlockCall& call, Span span);
  Value atomic(const core::BlockCall& call, Span span);

  const core::Kernel& source_;
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  Variables& variables_;
  ValueTyping& values_;
  Coercions& coercions_;
  ElementTyping& elements_;
};

}  // namespace percuda::specialise
