#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/core/core.hpp"
#include "src/prelude/boxed.hpp"
#include "src/prelude/list.hpp"
#include "src/specialise/arithmetic.hpp"
#include "src/specialise/array_table.hpp"

namespace percuda::specialise {

ir::ExprPtr has_tag(const ir::ExprPtr& boxed, pc::Tag tag);
ir::ExprPtr has_tag_below(const ir::ExprPtr& boxed, pc::Tag tag);

// Perl's operators on strings, and the ways between strings, numbers and boxed values.
class Strings {
 public:
  Strings(const core::Kernel& source, const Signature& signature, Writer& writer, Arithmetic& arithmetic,
          ArrayTable& arrays, bool keeps_false);

  // Keeping false apart from 0 among other numbers takes boxes, so typing first goes without, and notes if it
  // shows.
  bool keeps_false() const { return keeps_false_; }
  bool shows_false() const { return shows_false_; }
  void note_shown(const Kind& kind) { shows_false_ |= kind.may_be_false; }

  Value literal(std::string_view bytes) const;
  // The operands are defined, but for that of Reference. The first is a string or a number, and so is the
  // second, but for Substring; the others are numbers.
  Value apply(core::TextOp op, const std::vector<Value>& operands, Span span);
  // A string or a number, in a box that the prelude can take the bytes of.
  ir::ExprPtr bytes_of(const Value& given, Span span);
  ir::ExprPtr pool() { return arrays_.text_pool(); }
  // Makes a new string of boxed operands.
  Value build(pc::TextEdit how, const ir::ExprPtr& first, const ir::ExprPtr& second, Span span);
  // Of defined values.
  Value concatenate(const std::vector<Value>& parts, Span span);

  // A value of a string sort as one of Sort::Text.
  ir::ExprPtr as_text(const Value& string);
  ir::ExprPtr box(const Value& value);
  // With `false` as the empty string, as it prints.
  ir::ExprPtr box_as_text(const Value& value);
  // As the caller gets it.
  ir::ExprPtr box_to_return(const Value& value, Span span);
  // As `box_as_text`, with a check that it is spelt as perl would spell it.
  ir::ExprPtr box_to_print(const Value& value, Span span);
  // The same for a defined value that goes into a new string.
  ir::ExprPtr box_to_spell(const Value& value, Span span);
  // A boxed value, which is of that kind.
  Value unbox(const ir::ExprPtr& boxed, const Kind& kind);
  // The next two take a string or a value of Sort::Any, which may be undef.
  ir::ExprPtr truth(const Value& value);
  // Whether a boxed string looks like "007".
  ir::ExprPtr is_padded(const ir::ExprPtr& boxed);
  // With `is_silent`, perl would not warn of a string that is no number.
  Value as_number(const Value& value, bool is_silent, Span span);

 private:
  // The same value, with a plain string in the place of true or false.
  Value without_booleans(const Value& value);
  Value spelt(const Value& value, Span span);
  Guess guess_of_spelling() const { return source_.is_plain() ? Guess::NeedsNoSpelling : Guess::None; }
  std::optional<std::string_view> known_text(const Value& value) const;
  void require_known_false(const Value& value, Span span);
  ir::ExprPtr box_whole(const Value& value);
  Value number_in_box(const ir::ExprPtr& boxed, Sort sort, const Value& given, Span span);

  ir::ExprPtr length(const Value& string, Span span);
  Value byte_at(const Value& string, const ir::ExprPtr& offset, bool may_be_outside, Span span);
  Value substring(const std::vector<Value>& operands, Span span);
  ir::ExprPtr equal(const Value& left, const Value& right, Span span);
  Value reference_name(const Value& value);

  const core::Kernel& source_;
  std::string constant_pool_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  Sort number_in_text_;
  bool keeps_false_;
  bool hands_back_false_;
  bool shows_false_ = false;
};

}  // namespace percuda::specialise
