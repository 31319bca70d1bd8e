#include "src/lower/byte_edits.hpp"

#include <algorithm>
#include <bit>

#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

constexpr int byte_bits = 8;
constexpr int word_bits = 64;

bool is_op(const Expr& expr, TextOp op) { return expr.as<TextOp>() && *expr.as<TextOp>() == op; }
ExprPtr with(Operator op, const ExprPtr& left, Int128 right) {
  return operation(op, left, make_integer(left->span, right));
}
ExprPtr size_of(const ExprPtr& text) { return make(text->span, TextOp::Length, {text}); }

ExprPtr byte_at(const ExprPtr& text, const ExprPtr& offset) {
  const Span span = text->span;
  return make(span, TextOp::Ordinal, {make(span, TextOp::Substring, {text, offset, make_integer(span, 1)})});
}

// Where a field of `vec` lies. One of less than a byte starts from the low bits, and a longer one has its
// high byte first.
struct Field {
  int width;
  ExprPtr index;

  int bytes() const { return std::max(1, width / byte_bits); }
  Int128 mask() const { return (Int128{1} << width) - 1; }
  ExprPtr offset() const {
    return width < byte_bits
               ? make(index->span, Apply{.op = Operator::ShiftRight, .use_integer = true},
                      {index,
                       make_integer(index->span, std::countr_zero(static_cast<unsigned>(byte_bits / width)))})
               : with(Operator::Multiply, index, bytes());
  }
  ExprPtr shift() const {
    return with(Operator::Multiply, with(Operator::Modulo, index, byte_bits / width), width);
  }
};

Field field_of(const Expr& bits) {
  return {static_cast<int>(constant_number(*bits.operands[2])->as_integer()), bits.operands[1]};
}

// A field that is not all within the string is 0.
ExprPtr read_field(const Expr& bits) {
  const Field field = field_of(bits);
  const ExprPtr& text = bits.operands[0];
  const ExprPtr zero = make_integer(bits.span, 0);
  ExprPtr value = byte_at(text, field.offset());
  if (field.width < byte_bits)
    value = with(Operator::BitAnd, operation(Operator::ShiftRight, value, field.shift()), field.mask());
  for (int next = 1; next < field.bytes(); ++next)
    value = operation(Operator::BitOr, with(Operator::ShiftLeft, value, byte_bits),
                      byte_at(text, plus(field.offset(), next)));
  const ExprPtr size = make(bits.span, Form::DefinedOr, {size_of(text), zero});
  const ExprPtr is_within = make(bits.span, Form::And,
                                 {operation(Operator::LessEqual, zero, field.index),
                                  operation(Operator::LessEqual, plus(field.offset(), field.bytes()), size)});
  return make(bits.span, Form::Choice, {is_within, value, zero});
}

bool may_be_place(const Expr& value, const Expr& place) {
  if (place.as<Read>()) return same(value, place);
  return value.is(Form::Entry) &&
         (!value.operands[1]->as<Literal>() || same(*value.operands[1], *place.operands[1]));
}

// Whether the value may have bytes of the string at the place, or lets something else have them.
bool may_share(const Expr& value, const Expr& place, bool is_only_looked_at = false) {
  if (may_be_place(value, place) && !is_only_looked_at) return true;
  const bool takes_byte = is_op(value, TextOp::Substring) && value.operands.size() == 3 &&
                          constant_number(*value.operands[2]) == Number::integer(1);
  const bool passes_on = value.is(Form::DefinedOr) || value.is(Form::And) || value.is(Form::Or);
  const auto* op = value.as<TextOp>();
  const bool only_looks = takes_byte ||
                          (value.as<Apply>() && !is_extreme(value) && !value.is(Operator::OrZero)) ||
                          (op && *op != TextOp::Whole && *op != TextOp::Substring && *op != TextOp::Class &&
                           (*op < TextOp::Concatenate || *op == TextOp::Unshared));
  return std::ranges::any_of(value.operands, [&](const ExprPtr& operand) {
    return may_share(*operand, place, passes_on ? is_only_looked_at : only_looks);
  });
}

bool may_share(const Stmt& stmt, const Expr& place) {
  const auto* edit = stmt.as<Edit>();
  if (edit && !place.as<Read>() && edit->how >= Edit::How::Values && edit->how <= Edit::How::Merge)
    return true;
  return std::ranges::any_of(expressions_of(stmt), [&](const ExprPtr& value) {
    return may_share(*value, place,
                     stmt.as<If>() || (stmt.as<Store>() && value == stmt.as<Store>()->element));
  });
}

}  // namespace

ByteEdits::ByteEdits(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      variables_(all.variables),
      expressions_(all.expressions),
      assignments_(all.assignments),
      new_strings_(all.new_strings) {}

ExprPtr ByteEdits::bits(const ast::Call& call, Span span) {
  require_count(call.name, span, call.arguments.size(), 3, 3);
  Values operands = expressions_.scalars(call.arguments);
  const std::optional<Number> width = constant_number(*operands[2]);
  if (!width || !width->is_integer() || width->as_integer() < 1 || width->as_integer() > word_bits ||
      !std::has_single_bit(static_cast<unsigned>(width->as_integer())))
    not_supported(span, "`vec` with a width that is no constant power of two",
                  "write 1, 2, 4, 8, 16, 32 or 64");
  has_bits_ = true;
  operands[1] = builder_.copy(make(span, Apply{Operator::ToInteger}, {operands[1]}));
  return make(span, TextOp::Bits, {builder_.share(operands[0]), operands[1], operands[2]});
}

std::optional<VariableId> ByteEdits::owner_of(const ExprPtr& place) {
  const auto* key = place->is(Form::Entry) ? place->operands[1]->as<Literal>() : nullptr;
  if (kernel_.has_aliases || (!place->as<Read>() && (!key || is_record_key(key->bytes)))) return std::nullopt;
  const auto known =
      std::ranges::find_if(owners_, [&](const Owner& owner) { return may_be_place(*place, *owner.place); });
  if (known != owners_.end()) return known->copy;
  return owners_.emplace_back(Owner{place, variables_.declare_for_call({}, make_undef(place->span))}).copy;
}

// The place is settled. `change` gets a variable with its string, whose bytes it may change.
void ByteEdits::edit(const ExprPtr& place, Span span, const std::function<void(VariableId text)>& change) {
  ExprPtr own = new_strings_.built(TextOp::Unshared,
                                   {make(span, Form::DefinedOr, {place, builder_.literal(span, "")})}, span);
  const std::optional<VariableId> owner = owner_of(place);
  if (owner) {
    const ExprPtr copy = make(span, Read{*owner});
    const ExprPtr is_owned =
        make(span, Form::And,
             {make(span, Apply{Operator::Defined}, {copy}), make(span, TextOp::Identical, {place, copy})});
    own = make(span, Form::Choice,
               {is_owned, make(span, Form::DefinedOr, {copy, builder_.literal(span, "")}), own});
  }
  const VariableId text = builder_.declare({});
  builder_.emit(span, Assign{text, own});
  change(text);
  assignments_.assign(place, make(span, Read{text}), span);
  if (owner) builder_.emit(span, Assign{*owner, make(span, Read{text})});
}

void ByteEdits::assign_bits(const Expr& bits, const ExprPtr& value, Span span) {
  const Field field = field_of(bits);
  const ExprPtr number = builder_.copy(with(Operator::BitAnd, value, field.mask()));
  builder_.branch(
      with(Operator::Less, field.index, 0),
      {{span, Die{.text = {"Negative offset to vec in lvalue context"}, .ending = Die::Ending::Place}}});
  const ExprPtr offset = builder_.copy(field.offset());
  edit(builder_.settle(bits.operands[0]), span, [&](VariableId variable) {
    const ExprPtr text = make(span, Read{variable});
    const ExprPtr lacking = minus(plus(offset, field.bytes()), size_of(text));
    const ExprPtr zeros = make(span, TextOp::Repeat, {builder_.literal(span, {'\0'}), lacking});
    builder_.branch(with(Operator::Greater, lacking, 0), builder_.capture([&] {
      builder_.emit(span, Assign{variable, make(span, TextOp::Concatenate, {text, zeros})});
    }));
    for (int at = 0; at < field.bytes(); ++at) {
      ExprPtr byte = with(Operator::ShiftRight, number, Int128{byte_bits} * (field.bytes() - 1 - at));
      if (field.width < byte_bits) {
        const ExprPtr old = byte_at(text, offset);
        const ExprPtr changes =
            with(Operator::BitAnd,
                 operation(Operator::BitXor, operation(Operator::ShiftRight, old, field.shift()), number),
                 field.mask());
        byte = operation(Operator::BitXor, old, operation(Operator::ShiftLeft, changes, field.shift()));
      }
      const ExprPtr part = make(span, TextOp::Character, {with(Operator::BitAnd, byte, UINT8_MAX)});
      builder_.emit(span, Assign{variable, make(span, TextOp::Overwrite, {text, plus(offset, at), part})});
    }
  });
}

void ByteEdits::assign_substring(const Expr& part, const ExprPtr& value, Span span,
                                 const std::function<void(const Values&)>& otherwise) {
  const ExprPtr place = builder_.settle(part.operands[0]);
  const ExprPtr offset = builder_.copy(part.operands[1]);
  const ExprPtr count =
      part.operands.size() > 2 ? builder_.copy(part.operands[2]) : make_integer(span, INT32_MAX);
  const ExprPtr bytes = builder_.copy(value);
  const Values operands{place, offset, count, bytes};
  if (part.operands.size() == 2 || !owner_of(place)) return otherwise(operands);
  const ExprPtr zero = make_integer(span, 0);
  const auto known_size = [&](const ExprPtr& text) {
    return make(span, Form::DefinedOr, {size_of(text), zero});
  };
  ExprPtr fits = operation(Operator::Equal, known_size(bytes), count);
  for (const ExprPtr& test :
       {operation(Operator::Less, zero, count), operation(Operator::LessEqual, zero, offset),
        operation(Operator::LessEqual, operation(Operator::Add, offset, count), known_size(place))})
    fits = make(span, Form::And, {fits, test});
  Block in_place = builder_.capture([&] {
    edit(place, span, [&](VariableId text) {
      builder_.emit(span,
                    Assign{text, make(span, TextOp::Overwrite, {make(span, Read{text}), offset, bytes})});
    });
  });
  builder_.emit(span, If{fits, std::move(in_place), builder_.capture([&] { otherwise(operands); })});
}

// A variable that lives in a cell may be read by any name, so it owns nothing.
void ByteEdits::end_ownership(Block& block) const {
  Block out;
  for (Stmt& stmt : block) {
    for (Block* inner : blocks_in(stmt)) end_ownership(*inner);
    for (const Owner& owner : owners_) {
      const auto* read = owner.place->as<Read>();
      auto* assign = std::get_if<Assign>(&stmt.node);
      if (read && builder_.cells().contains(read->variable) && assign && assign->variable == owner.copy)
        assign->value = make_undef(stmt.span);
      if (may_share(stmt, *owner.place))
        out.push_back({stmt.span, Assign{owner.copy, make_undef(stmt.span)}});
    }
    out.push_back(std::move(stmt));
  }
  block = std::move(out);
}

void ByteEdits::finish() {
  const auto finish_block = [&](Block& block) {
    if (has_bits_)
      rewrite_expressions(block, [](const ExprPtr& value) {
        return is_op(*value, TextOp::Bits) ? read_field(*value) : value;
      });
    if (!owners_.empty()) end_ownership(block);
  };
  finish_block(kernel_.body);
  for (Sub& sub : kernel_.subs) finish_block(sub.body);
}

}  // namespace percuda::core
