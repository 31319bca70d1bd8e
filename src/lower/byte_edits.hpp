#pragma once

#include <functional>
#include <vector>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `vec`, and the other changes to a string that keep its other bytes where they are.
//
// Strings share their bytes, so a change first makes a copy. A variable beside the string's place then holds
// that copy too, for as long as no other name can have been given any of it. While the two are one, further
// changes are made in place.
class ByteEdits {
 public:
  explicit ByteEdits(Lowering& all);

  ExprPtr bits(const ast::Call& call, Span span);
  void assign_bits(const Expr& bits, const ExprPtr& value, Span span);
  // `substr` as a target. It leaves to `otherwise` a part that is of another length, or not all within the
  // string.
  void assign_substring(const Expr& part, const ExprPtr& value, Span span,
                        const std::function<void(const Values&)>& otherwise);
  // Once all is lowered.
  void finish();

 private:
  // For a variable, or for the entries under a constant key.
  struct Owner {
    ExprPtr place;
    VariableId copy;
  };

  std::optional<VariableId> owner_of(const ExprPtr& place);
  void edit(const ExprPtr& place, Span span, const std::function<void(VariableId text)>& change);
  void end_ownership(Block& block) const;

  Kernel& kernel_;
  Builder& builder_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  AssignmentLowering& assignments_;
  NewStrings& new_strings_;

  std::vector<Owner> owners_;
  bool has_bits_ = false;
};

}  // namespace percuda::core
