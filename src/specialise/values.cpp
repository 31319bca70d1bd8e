#include "src/specialise/values.hpp"

#include <fmt/core.h>

#include "src/core/fold.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::specialise {

using core::Form;
using core::Operator;

namespace {

// Whether the operator's operands may use all 64 bits, given whether its result may.
bool takes_unsigned(Operator op, bool gives_unsigned) {
  switch (op) {
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply: return gives_unsigned;
    case Operator::Modulo:
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
    case Operator::Complement: return true;
    default: return false;
  }
}

ir::ExprPtr is_defined(const Value& value) { return value.defined ? value.defined : ir::boolean(true); }

}  // namespace

Value zero_if_undef(Value number) {
  if (!number.value) return plain(Sort::Int, ir::integer(ir::Primitive::I64, 0));
  number.kind.may_be_undef = false;
  number.kind.past_end = {};
  number.defined = nullptr;
  return number;
}

ValueTyping::ValueTyping(Typing& all)
    : source_(all.source),
      signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      lists_(all.lists),
      strings_(all.strings),
      representations_(all.representations),
      variables_(all.variables),
      inputs_(all.inputs),
      new_strings_(all.new_strings),
      text_operators_(all.text_operators),
      memory_kinds_(all.memory_kinds),
      coercions_(all.coercions),
      elements_(all.elements),
      items_(all.items),
      aliases_(all.aliases),
      cells_(all.cells),
      records_(all.records) {}

// Whatever the expression gives: a number, an array or undef.
Value ValueTyping::value(const core::Expr& expr, bool may_be_unsigned) {
  if (const auto found = substitutes_.find(&expr); found != substitutes_.end()) return found->second;
  if (reads_unset_array(expr)) {
    writer_.check(ir::boolean(false), expr.span,
                  {Code::Uninitialized, "Can't use an undefined value as an ARRAY reference"});
    return value({expr.span, core::Constant{}});
  }
  Value typed = node_value(expr, may_be_unsigned);
  if (typed.kind.sort == Sort::Bool) typed.kind.keeps_false = strings_.keeps_false();
  return typed;
}

// The statements of an arm of `?:` or `//` come before its expression. Where only they are known not to run,
// the expression finds its temporaries unset.
bool ValueTyping::reads_unset_array(const core::Expr& expr) {
  if (source_.is_plain() || !(expr.is_part() || expr.is(Form::Length))) return false;
  const auto* array = expr.operands[0]->as<core::Read>();
  if (!array) return reads_unset_array(*expr.operands[0]);
  return source_[array->variable].name.empty() && variables_.kind_of(array->variable).sort == Sort::Nothing;
}

Value ValueTyping::node_value(const core::Expr& expr, bool may_be_unsigned) {
  return match(
      expr.node,
      [&](const core::Constant& known) {
        if (known.is_boolean) return plain(Sort::Bool, ir::boolean(known.value.value().is_true()));
        return known.value ? arithmetic_.constant(*known.value)
                           : Value{.kind = {.may_be_undef = true}, .defined = ir::boolean(false)};
      },
      [&](const core::Read& named) { return variables_.read(named.variable, expr.span); },
      [&](const core::Apply& apply) { return operation(expr, apply, may_be_unsigned); },
      [&](const core::CallBuiltin& call) {
        return arithmetic_.call(*call.builtin, numbers(expr.operands, false), expr.span);
      },
      [&](const core::Literal& text) { return strings_.literal(text.bytes); },
      [&](const core::Closure&) { return plain(Sort::Code, nullptr); },
      [&](core::TextOp op) { return string_operation(expr, op); },
      [&](const core::NewArray&) {
        return source_.is_plain() ? items_.new_list(expr) : elements_.new_array(expr, "");
      },
      [&](Form which) { return form(expr, which); });
}

// The expression as a number; it is an error if it is undef.
Value ValueTyping::number(const core::Expr& expr, bool may_be_unsigned) {
  const bool has_substitute = substitutes_.contains(&expr);
  if (expr.is(Form::Choice) && !has_substitute) {
    return choose(
        condition(*expr.operands[0]), expr.span, [&] { return number(*expr.operands[1], may_be_unsigned); },
        [&] { return number(*expr.operands[2], may_be_unsigned); });
  }
  if (coercions_.coerces_undef())
    return zero_if_undef(coercions_.numeric(given_value(expr, may_be_unsigned), expr.span));
  return coercions_.numeric(existing(expr, may_be_unsigned), expr.span);
}

// Whatever the expression gives; it is an error if that is undef.
Value ValueTyping::existing(const core::Expr& expr, bool may_be_unsigned) {
  if (expr.is(Form::Choice) && !substitutes_.contains(&expr)) {
    return choose(
        condition(*expr.operands[0]), expr.span, [&] { return existing(*expr.operands[1], may_be_unsigned); },
        [&] { return existing(*expr.operands[2], may_be_unsigned); });
  }
  const Value given = given_value(expr, may_be_unsigned);
  return coercions_.coerces_undef() ? coercions_.coerced(given, expr.span) : coercions_.defined(given, expr);
}

// For a use that needs a value, so that an element need not be sought past its array's end.
Value ValueTyping::given_value(const core::Expr& expr, bool may_be_unsigned) {
  const bool is_element = expr.is_part() && !substitutes_.contains(&expr) && !reads_unset_array(expr);
  return is_element ? elements_.existing_element(expr) : value(expr, may_be_unsigned);
}

std::vector<Value> ValueTyping::numbers(const std::vector<core::ExprPtr>& exprs, bool may_be_unsigned) {
  std::vector<Value> typed;
  typed.reserve(exprs.size());
  for (const core::ExprPtr& expr : exprs) typed.push_back(number(*expr, may_be_unsigned));
  return typed;
}

ir::ExprPtr ValueTyping::condition(const core::Expr& expr) {
  if (!expr.is(Form::And) && !expr.is(Form::Or)) return truth(value(expr), expr.span);
  const auto right = [&] { return plain(Sort::Bool, condition(*expr.operands[1])); };
  const auto decided = [&] { return plain(Sort::Bool, ir::boolean(expr.is(Form::Or))); };
  const ir::ExprPtr left = condition(*expr.operands[0]);
  return (expr.is(Form::And) ? choose(left, expr.span, right, decided)
                             : choose(left, expr.span, decided, right))
      .value;
}

ir::ExprPtr ValueTyping::truth(const Value& value, Span span) {
  records_.require_plain_truth(value, span);
  if (is_numeric(value.kind.sort)) return arithmetic_.truth(value);
  return is_string(value.kind.sort) || value.kind.sort == Sort::Any ? strings_.truth(value)
                                                                    : is_defined(value);
}

Value ValueTyping::operation(const core::Expr& expr, core::Apply apply, bool may_be_unsigned) {
  const core::Expr& first = *expr.operands[0];
  if (apply.op == Operator::Not) return plain(Sort::Bool, ir::apply(ir::Op::Not, {condition(first)}));
  if (apply.op == Operator::Defined) return plain(Sort::Bool, is_defined(value(first)));
  if (apply.op == Operator::OrZero) return or_zero(first);
  if (apply.op == Operator::Min || apply.op == Operator::Max) return extreme(expr, apply);
  if (source_.is_plain() && (apply.op == Operator::Equal || apply.op == Operator::NotEqual))
    return equality(expr, apply);

  const Restore strictness = coercions_.needing_numbers(apply.works_on_text);
  if (apply.has_string_form) return text_operators_.bit_operation(expr, may_be_unsigned);
  if (apply.counts_text)
    return apply.op == Operator::Add ? text_operators_.increment(expr, may_be_unsigned)
                                     : text_operators_.end_of_range(expr);
  const bool is_whole_ratio =
      apply.op == Operator::Int && first.is(Operator::Divide) && !first.as<core::Apply>()->use_integer;
  const std::vector<Value> operands =
      numbers((is_whole_ratio ? first : expr).operands, takes_unsigned(apply.op, may_be_unsigned));
  if (is_whole_ratio) return arithmetic_.whole_ratio(operands[0], operands[1], first.span);
  return arithmetic_.apply(apply, operands, may_be_unsigned, expr.span);
}

// `$v++` gives what $v held, which may be a string.
Value ValueTyping::or_zero(const core::Expr& expr) {
  const auto zero = [&] { return arithmetic_.constant(Number::integer(0)); };
  Value given = value(expr);
  const bool is_spelt = is_string(given.kind.sort) || given.kind.sort == Sort::Any;
  if (!is_spelt) given = coercions_.numeric(given, expr.span);
  if (!given.value) return zero();
  const ir::ExprPtr is_there = is_defined(given);
  given.kind.may_be_undef = false;
  given.kind.past_end = {};
  given.defined = nullptr;
  return is_spelt ? choose(
                        is_there, expr.span, [&] { return given; }, zero)
                  : given;
}

// References are equal if their addresses are.
Value ValueTyping::equality(const core::Expr& expr, core::Apply apply) {
  const auto comparable = [&](const core::Expr& side) {
    const Value given = existing(side);
    const auto as_number = [&] { return coercions_.numeric(given, side.span); };
    const auto as_address = [&] {
      records_.require_plain_equality(given, side.span);
      return plain(Sort::Int, ir::call(ir::Intrinsic::UnboxSigned, {strings_.box(given)}));
    };
    if (given.kind.sort == Sort::Array) arrays_.ask_for_lists(given.kind);
    if (is_on_heap(given.kind.sort)) return as_address();
    if (given.kind.sort != Sort::Any || given.kind.lists.empty()) return as_number();
    const ir::ExprPtr list = ir::call(ir::Intrinsic::UnboxList, {given.value});
    return choose(ir::call(ir::Intrinsic::IsList, {list}), side.span, as_address, as_number);
  };
  return arithmetic_.apply(apply, {comparable(*expr.operands[0]), comparable(*expr.operands[1])}, false,
                           expr.span);
}

// `min` and `max` give one of their operands, as it is spelt.
Value ValueTyping::extreme(const core::Expr& expr, core::Apply apply) {
  std::vector<Value> given;
  std::vector<Value> sizes;
  for (const core::ExprPtr& operand : expr.operands) {
    Value& held = given.emplace_back(coercions_.coerces_undef() ? given_value(*operand) : existing(*operand));
    if (held.kind.sort != Sort::Array && held.value && !is_numeric(held.kind.sort))
      held.value = writer_.hold(held.value);
    sizes.push_back(zero_if_undef(coercions_.numeric(held, operand->span)));
  }
  const Kind kind = join(among_others(given[0].kind), among_others(given[1].kind));
  if (is_numeric(kind.sort) && !kind.may_be_undef) {
    Value chosen = arithmetic_.apply(apply, sizes, false, expr.span);
    chosen.kind.may_be_false = kind.may_be_false;
    return chosen;
  }
  const ir::ExprPtr falls =
      ir::apply(ir::Op::Less, {arithmetic_.to_fraction(sizes[1]), arithmetic_.to_fraction(sizes[0])});
  const std::size_t if_falls = apply.op == Operator::Min ? 1 : 0;
  return choose(
      falls, expr.span, [&] { return given[if_falls]; }, [&] { return given[1 - if_falls]; });
}

Value ValueTyping::string_operation(const core::Expr& expr, core::TextOp op) {
  using enum core::TextOp;
  if (op == Reference || op == RefType) return records_.reference_name(expr.operands[0], op == Reference);
  if (op == ClassOfOperand) return records_.class_of_operand(*expr.operands[0]);
  if (op == Class) return records_.class_or_name(value(*expr.operands[0]));
  if (op == Identical) return records_.are_identical(value(*expr.operands[0]), value(*expr.operands[1]));
  if (op >= Concatenate) return new_strings_.build(expr, op);
  if (op == Length) {
    // Perl is silent if it is of undef.
    Value given = value(*expr.operands[0]);
    const ir::ExprPtr is_there = is_defined(given);
    given.kind.may_be_undef = false;
    given.defined = nullptr;
    return choose(
        is_there, expr.span, [&] { return strings_.apply(op, {given}, expr.span); },
        [&] {
          return value({expr.span, core::Constant{}});
        });
  }
  const std::size_t strings = op == Character ? 0 : op == Substring ? 1 : 2;
  std::vector<Value> operands;
  operands.reserve(expr.operands.size());
  for (const core::ExprPtr& operand : expr.operands) {
    operands.push_back(operands.size() < strings ? existing(*operand) : number(*operand));
  }
  return strings_.apply(op, operands, expr.span);
}

ir::ExprPtr ValueTyping::exists_at(const Place& found, const core::Expr& part) {
  const Kind& whole = found.array.kind;
  if (whole.sort == Sort::Hash) {
    const ir::ExprPtr entry = ir::call(ir::Intrinsic::BoxedAt, {found.array.value, found.index});
    return ir::apply(ir::Op::And, {ir::apply(ir::Op::Less, {found.index, found.length}),
                                   has_tag_below(entry, pc::Tag::Missing)});
  }
  if (part.is(Form::Element) &&
      (whole.sort == Sort::List ? !lists_.has_only_holes(whole) : found.array.definedness != nullptr)) {
    not_supported(part.span, "`exists` on an array that may be given undef", "use `defined`");
  }
  return is_defined(elements_.element_at(found, part));
}

Value ValueTyping::key_count(const core::Expr& expr) {
  const Value hash = elements_.container(*expr.operands[0], Sort::Hash);
  records_.require_none(hash, expr.operands[0]->span);
  if (source_.uses_each && core::constant_number(*expr.operands[1])->is_true()) {
    const ir::ExprPtr rewind = ir::integer(ir::Primitive::I64, static_cast<pc::i64>(pc::Entries::Rewind));
    writer_.perform(ir::Routine::AddEntries, {hash.value, hash.value, rewind});
  }
  return plain(Sort::Int, ir::call(ir::Intrinsic::KeyCount, {hash.value}));
}

// Only integers of up to 32 bits wrap.
Value ValueTyping::wrapped(const core::Expr& expr) {
  const Value array = value(*expr.operands[0]);
  const std::optional<Storage> storage = array.kind.sort == Sort::Array
                                             ? array.value->array_type().storage
                                             : lists_.stored_as(array.kind, expr.span);
  if (!storage || !info(*storage).is_integer || info(*storage).bytes > 4) return number(*expr.operands[1]);
  const StorageInfo& limits = info(*storage);
  const auto with = [&](Operator op, const core::ExprPtr& left, Int128 right) {
    return core::make(expr.span, core::Apply{.op = op, .use_integer = true},
                      {left, core::make_integer(expr.span, right)});
  };
  const core::ExprPtr from_least = with(Operator::Subtract, expr.operands[1], limits.least);
  return value(
      *with(Operator::Add, with(Operator::BitAnd, from_least, limits.greatest - limits.least), limits.least));
}

Value ValueTyping::form(const core::Expr& expr, Form form) {
  const auto operand = [&](std::size_t at) {
    return [this, &expr, at] { return value(*expr.operands[at]); };
  };
  switch (form) {
    case Form::Element:
    case Form::Entry: return elements_.element_or_undef(expr);
    case Form::Exists:
      return plain(Sort::Bool, exists_at(elements_.place(*expr.operands[0]), *expr.operands[0]));
    case Form::Length:
      return plain(Sort::Int, elements_.length(elements_.container(*expr.operands[0], Sort::List)));
    case Form::KeyCount: return key_count(expr);
    case Form::ArrayIn: return items_.made_if_undef(expr, Sort::List);
    case Form::HashIn: return items_.made_if_undef(expr, Sort::Hash);
    case Form::Create: aliases_.create(*expr.operands[0]); return value({expr.span, core::Constant{}});
    case Form::MayBeSame:
      return plain(Sort::Bool, aliases_.may_be_same(*expr.operands[0], *expr.operands[1]));
    case Form::Tied:
    case Form::Untied: return aliases_.if_tied(*expr.operands[0], form == Form::Tied);
    case Form::IsRecord:
      return plain(Sort::Bool, records_.is_record(value(*expr.operands[0]),
                                                  expr.operands[1]->as<core::Literal>()->bytes));
    case Form::TextRange:
      return text_operators_.start_of_range(*expr.operands[0], *expr.operands[1], expr.span);
    case Form::RangeItem: return text_operators_.item_of_range(expr);
    case Form::HasRank: {
      const Kind kind = value(*expr.operands[0]).kind;
      const int rank = kind.sort == Sort::Array ? kind.rank : lists_.rank_of_typed(kind);
      return plain(Sort::Bool,
                   ir::boolean(core::constant_number(*expr.operands[1]) == Number::integer(rank)));
    }
    case Form::Wrapped: return wrapped(expr);
    case Form::CellOf: return cells_.cell_of(expr);
    case Form::ArgumentCount: return arithmetic_.constant(Number::integer(signature_.given));
    case Form::WantsValue: return plain(Sort::Bool, ir::boolean(!signature_.is_void));
    case Form::WantsList: return plain(Sort::Bool, ir::boolean(signature_.wants_list));
    case Form::Sample: return memory_kinds_.sample(expr);
    case Form::Cell: return plain(Sort::Int, inputs_.cell());
    case Form::Random:
    case Form::PerlRandom: {
      std::vector<ir::ExprPtr> words;
      for (const Value& word : numbers(expr.operands, false))
        words.push_back(ir::convert(ir::Primitive::U64, word.value));
      const ir::Intrinsic draw = form == Form::Random ? ir::Intrinsic::Uniform : ir::Intrinsic::Drand48At;
      return arithmetic_.fraction(ir::call(draw, words));
    }
    case Form::Choice: return choose(condition(*expr.operands[0]), expr.span, operand(1), operand(2));
    default: return short_circuit(expr, form);
  }
}

Value ValueTyping::short_circuit(const core::Expr& expr, Form form) {
  const auto right = [&] { return value(*expr.operands[1]); };
  Value left = value(*expr.operands[0]);
  if (left.value && left.kind.sort != Sort::Array) left.value = writer_.hold(left.value);
  const auto as_it_is = [&] { return left; };
  if (form == Form::And) return choose(truth(left, expr.span), expr.span, right, as_it_is);

  const ir::ExprPtr keeps_left = form == Form::Or ? truth(left, expr.span) : is_defined(left);
  left.kind.may_be_undef = false;
  left.defined = nullptr;
  return choose(keeps_left, expr.span, as_it_is, right);
}

// One of two values. It is a Select unless an arm needs statements of its own.
Value ValueTyping::choose(const ir::ExprPtr& condition, Span span, const std::function<Value()>& if_true,
                          const std::function<Value()>& if_false) {
  if (const std::optional<bool> known = ir::constant_truth(*condition)) {
    return *known ? if_true() : if_false();
  }
  Value yes;
  Value no;
  ir::If arms{condition, variables_.capture_conditional([&] { yes = if_true(); }),
              variables_.capture_conditional([&] { no = if_false(); })};

  const Kind kind = join(yes.kind, no.kind);
  representations_.refuse_mixed(kind, span);
  ir::append(arms.then, writer_.capture([&] { yes = representations_.widen(yes, kind, span); }));
  ir::append(arms.otherwise, writer_.capture([&] { no = representations_.widen(no, kind, span); }));
  return merge_arms(std::move(arms), yes, no, span);
}

// The two values have one kind, and each is computed by its arm.
Value ValueTyping::merge_arms(ir::If arms, const Value& yes, const Value& no, Span span) {
  Value chosen{yes.kind};
  const bool is_plain = arms.then.empty() && arms.otherwise.empty();
  if (is_plain && (chosen.kind.may_be_undef || chosen.kind.sort == Sort::Array)) {
    arms.condition = writer_.hold(arms.condition);
  }

  const auto pick = [&](const ir::ExprPtr& one, const ir::ExprPtr& other, const ir::Type& type) {
    if (is_plain) return one && other ? ir::select(type, arms.condition, one, other) : one ? one : other;
    const ir::VariableId picked = writer_.declare({}, type);
    if (one) arms.then.push_back({span, ir::Assign{picked, one}});
    if (other) arms.otherwise.push_back({span, ir::Assign{picked, other}});
    return ir::read(kernel_, picked);
  };
  if (chosen.kind.sort == Sort::Array) {
    chosen.value = pick(yes.value, no.value, arrays_.type_of(chosen.kind, span));
    if (arrays_.common(chosen.kind, span).definedness) {
      chosen.definedness = pick(yes.definedness, no.definedness, arrays_.definedness_type_of(chosen.kind));
    }
  } else if (const std::optional<ir::Type> type = representations_.type_of(chosen.kind, span)) {
    chosen.value = pick(yes.value, no.value, *type);
  }
  if (chosen.kind.may_be_undef) chosen.defined = pick(yes.defined, no.defined, ir::Primitive::Bool);
  if (!is_plain) writer_.emit(std::move(arms));
  return chosen;
}

}  // namespace percuda::specialise
