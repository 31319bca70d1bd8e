#pragma once

#include <map>
#include <optional>
#include <utility>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types blocks and statements.
class StatementTyping {
 public:
  explicit StatementTyping(Typing& all);

  ir::Block block(const core::Block& block, std::optional<Meeting> then_to = std::nullopt);

  // The first error since the last call. A later round may know better.
  std::optional<Diagnostic> take_error() { return std::exchange(error_, std::nullopt); }

 private:
  void statement(const core::Stmt& stmt);
  void branch(const core::Stmt& stmt, const core::If& branch);

  const core::Kernel& source_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  Variables& variables_;
  CountedLoops& loops_;
  MessageTyping& messages_;
  BlockTyping& blocks_;
  SubTyping& subs_;
  ValueTyping& values_;
  Coercions& coercions_;
  ElementTyping& elements_;
  EditTyping& edits_;

  std::map<core::LabelId, const core::Stmt*> regions_;
  std::optional<Diagnostic> error_;
};

}  // namespace percuda::specialise
