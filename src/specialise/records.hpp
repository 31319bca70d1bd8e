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
  Value reference_name(const core::ExprPtr& operand);
  // As the TextOps Class and Identical.
  Value class_or_name(const Value& value);
  Value are_identical(const Value& one, const Value& other);
  void refuse_handing_back_records() const;

 private:
  ir::ExprPtr class_of(const Value& value);
  ir::ExprPtr word_of(const Value& value);

  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  ListTable& lists_;
  Strings& strings_;
  ValueTyping& values_;
};

}  // namespace percuda::specialise
