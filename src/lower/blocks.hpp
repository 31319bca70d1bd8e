#pragma once

#include <map>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers what `use PerCUDA ':block'` and `':texture'` export, and arrays that are `:Shared`.
class BlockFunctions {
 public:
  explicit BlockFunctions(Lowering& all);

  ExprPtr block_function(const std::string& name, const ast::Call& call, Span span);
  Piece declare_shared(const ast::Declaration& declaration, bool has_value, Span span);

 private:
  void require_grid(const std::string& construct, Span span);
  void require_block(const std::string& construct, Span span);
  void check_shuffle(BlockCall& shuffle, Span span);
  ExprPtr coordinate(const std::string& name, const ExprPtr& value);
  ExprPtr along_axis(const std::string& name, std::size_t axis, Span span);
  ExprPtr along_any_axis(const std::string& name, const ExprPtr& given, Span span);
  ExprPtr lane(Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  ListLowering& lists_;
  PieceLists& piece_lists_;

  std::map<std::string, VariableId> coordinates_;  // Of the thread, by name.
};

}  // namespace percuda::core
