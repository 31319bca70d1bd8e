#pragma once

#include <string_view>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types the values that are made of hashes: see core/records.hpp.
class RecordTyping {
 public:
  explicit RecordTyping(Typing& all);

  ir::ExprPtr is_record(const Value& value, std::string_view key);
  // Checks that what is used as a hash is none of these.
  void require_none(const Value& hash, Span span);
  void require_no_message(const Value& value, Span span);
  // These two check that no class has its own meaning for the use.
  void require_plain_truth(const Value& value, Span span);
  void require_plain_equality(const Value& value, Span span);
  // A store under `core::class_key`.
  void bless(const core::Store& store, Span span);
  // As the TextOps Reference or RefType, ClassOfOperand, Class and Identical.
  Value reference_name(const core::ExprPtr& operand, bool names_class);
  Value class_of_operand(const core::Expr& operand);
  Value class_or_name(const Value& value);
  Value are_identical(const Value& one, const Value& other);
  void refuse_handing_back_records() const;

 private:
  ir::ExprPtr is_any_record(const Value& value, bool (*is_wanted)(std::string_view key));
  void require_not_overloaded(const Value& value, bool is_for_truth, Span span);
  ir::ExprPtr class_of(const Value& value);
  ir::ExprPtr class_among(const Value& value, Sort sort);
  ir::ExprPtr word_of(const Value& value);

  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  ListTable& lists_;
  Strings& strings_;
  ValueTyping& values_;
  ListTyping& items_;
  ElementTyping& elements_;
};

}  // namespace percuda::specialise
