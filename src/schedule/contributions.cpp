#include "src/schedule/contributions.hpp"

#include <limits>
#include <map>
#include <memory>
#include <string>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

using enum ir::Primitive;

Op bit_operation(Combiner combiner) {
  if (combiner == Combiner::BitAnd) return Op::BitAnd;
  return combiner == Combiner::BitOr ? Op::BitOr : Op::BitXor;
}

// The value if it is positive, or its magnitude if it is negative; null if it never is.
ExprPtr side_of_zero(const ExprPtr& value, bool positive) {
  if (positive ? value->range.greatest <= 0 : value->range.least >= 0) return nullptr;
  const ExprPtr zero = integer(value->primitive(), 0);
  const ExprPtr size =
      convert(U64, positive ? value : apply(Op::WrapSubtract, {integer(I64, 0), convert(I64, value)}));
  const ir::Range range{0, positive ? value->range.greatest : -value->range.least};
  if (positive ? value->range.least >= 0 : value->range.greatest <= 0) return with_range(size, range);
  const ExprPtr is_there = positive ? apply(Op::Less, {zero, value}) : apply(Op::Less, {value, zero});
  return with_range(select(U64, is_there, size, integer(U64, 0)), range);
}

class UpdateReader {
 public:
  UpdateReader(const ir::Kernel& kernel, const ir::Update& update)
      : kernel_(kernel), update_(update), storage_(update.array->array_type().storage) {}

  std::optional<Contribution> read() {
    for (const ir::Stmt& stmt : update_.body) {
      ir::Stmt flat = stmt;
      for_each_expr(flat, [&](ExprPtr& expr) { expr = inlined(expr); });
      if (const auto* assign = flat.as<ir::Assign>()) {
        values_[assign->variable] = assign->value;
      } else if (const auto* check = flat.as<ir::Check>()) {
        if (reads(check->condition, update_.old)) code_ = check->fault->code;
        checks_.push_back(std::move(flat));
      } else {
        return std::nullopt;
      }
    }
    const ExprPtr value = without_conversions(inlined(update_.value));
    if (is_fraction(value->type) == info(storage_).is_integer) return std::nullopt;
    is_single_ = value->type == ir::Type{F32};
    switch (update_.combiner) {
      case Combiner::Sum: return sum(*value);
      case Combiner::Product: return product(*value);
      case Combiner::Least:
      case Combiner::Greatest: return extreme(*value);
      default: return bits(value);
    }
  }

 private:
  ExprPtr inlined(const ExprPtr& root) const {
    return rewrite_bottom_up(root, [&](const ExprPtr& expr) {
      const auto* named = expr->as<ir::Read>();
      const auto value = named ? values_.find(named->variable) : values_.end();
      return value == values_.end() ? expr : value->second;
    });
  }

  // Those between integers, or between fractions.
  static ExprPtr without_conversions(const ExprPtr& expr) {
    const bool keeps_sort =
        expr->is(Op::Convert) && is_fraction(expr->type) == is_fraction(expr->operands[0]->type);
    return keeps_sort ? without_conversions(expr->operands[0]) : expr;
  }

  // An element that is undef holds zero, so `+=` need not ask.
  bool is_old(const ExprPtr& expr) const {
    const bool may_wrap = is_fraction(expr->type) || update_.combiner >= Combiner::BitAnd;
    const ExprPtr inner = may_wrap ? without_conversions(expr) : without_exact_conversions(expr);
    if (const auto* named = inner->as<ir::Read>()) return named->variable == update_.old;
    const auto* otherwise = inner->is(Op::Select) ? inner->operands[2]->as<ir::Constant>() : nullptr;
    return otherwise && !otherwise->value.is_true() && !reads(inner->operands[0], update_.old) &&
           is_old(inner->operands[1]);
  }

  // The one that is not the old value, if the other is.
  ExprPtr beside_old(const ExprPtr& one, const ExprPtr& other) const {
    if (is_old(one)) return reads(other, update_.old) ? nullptr : other;
    return is_old(other) && !reads(one, update_.old) ? one : nullptr;
  }

  Contribution made(Rule::Kind kind, std::vector<Fold> folds, std::vector<ExprPtr> terms) {
    return {{kind, std::move(folds), storage_, code_.value_or(Code::Overflow)},
            std::move(terms),
            std::move(checks_),
            is_single_};
  }

  Contribution plain(ir::Primitive type, const ExprPtr& term) {
    return made(Rule::Kind::Plain, {{update_.combiner, type}}, {convert(type, term)});
  }

  Contribution marked(ir::Primitive type, const ExprPtr& term, const ExprPtr& mark) {
    return made(Rule::Kind::Marked, {{update_.combiner, type}, {Combiner::BitOr, U64}},
                {convert(type, term), mark});
  }

  // An extreme, or a pattern of bits, fits if each step from the element's first value does.
  void check_against_first_value() {
    const ExprPtr first = apply(Op::Load, {update_.array, update_.index});
    rewrite_bottom_up(checks_, [&](const ExprPtr& expr) {
      return expr->as<ir::Read>() && reads(expr, update_.old) ? with_range(first, expr->range) : expr;
    });
  }

  std::optional<Contribution> sum(const ir::Expr& value) {
    const bool subtracts = value.is(Op::Subtract) || value.is(Op::WrapSubtract);
    const bool wraps = value.is(Op::WrapAdd) || value.is(Op::WrapSubtract);
    if (!value.is(Op::Add) && !wraps && !subtracts) return std::nullopt;
    const ExprPtr operand = beside_old(value.operands[0], value.operands[1]);
    if (!operand || (subtracts && operand != value.operands[1])) return std::nullopt;
    if (is_fraction(value.type)) {
      if (code_) return std::nullopt;
      return plain(F64, subtracts ? apply(Op::Negate, {operand}) : operand);
    }
    std::erase_if(
        checks_, [&](const ir::Stmt& check) { return reads(check.as<ir::Check>()->condition, update_.old); });
    check_against_first_value();
    if (!code_ && storage_ != Storage::I128) {
      return plain(I64,
                   subtracts ? apply(Op::WrapSubtract, {integer(I64, 0), convert(I64, operand)}) : operand);
    }
    const ExprPtr amount = without_exact_conversions(operand);
    const Fold capped{Combiner::Sum, U64};
    const ExprPtr whole = is_integer(amount->type) ? amount : operand;
    return made(Rule::Kind::ExactSum, {capped, capped},
                {side_of_zero(whole, !subtracts), side_of_zero(whole, subtracts)});
  }

  std::optional<Contribution> product(const ir::Expr& value) {
    const bool wraps = value.is(Op::WrapMultiply) && storage_ == Storage::I64;
    if (code_ || !(wraps || (value.is(Op::Multiply) && is_fraction(value.type)))) return std::nullopt;
    const ExprPtr operand = beside_old(value.operands[0], value.operands[1]);
    if (!operand) return std::nullopt;
    check_against_first_value();
    return plain(wraps ? I64 : F64, operand);
  }

  std::optional<Contribution> extreme(const ir::Expr& value) {
    const ExprPtr operand = value.is(Op::Select) ? beside_old(value.operands[1], value.operands[2]) : nullptr;
    if (!operand) return std::nullopt;
    check_against_first_value();
    if (!is_fraction(value.type)) {
      const ir::Primitive type =
          type_for(hull(operand->range, {info(storage_).least, info(storage_).greatest}));
      return type == I128 ? std::nullopt : std::optional(plain(type == I32 ? I64 : type, operand));
    }
    const bool is_negated = value.operands[0]->is(Op::Not);
    const ir::Expr& test = is_negated ? *value.operands[0]->operands[0] : *value.operands[0];
    if (!test.is(Op::Less) && !test.is(Op::LessEqual)) return std::nullopt;
    if (value.operands[is_negated ? 1 : 2] != operand) return plain(F64, operand);
    return marked(F64, operand,
                  select(U64, apply(Op::Equal, {operand, operand}), integer(U64, 1), integer(U64, 2)));
  }

  std::optional<Contribution> bits(const ExprPtr& value) {
    if (kernel_[update_.array->array_type().origins[0]].role == ir::Array::Role::Definedness)
      return plain(U64, value);
    const bool is_bitwise = value->is(bit_operation(update_.combiner));
    const ExprPtr operand = is_bitwise ? beside_old(value->operands[0], value->operands[1]) : nullptr;
    if (!operand) return std::nullopt;
    check_against_first_value();
    const ir::Primitive type = value->primitive() == U64 ? U64 : I64;
    return storage_ == Storage::I128 ? marked(type, operand, integer(U64, 1)) : plain(type, operand);
  }

  const ir::Kernel& kernel_;
  const ir::Update& update_;
  Storage storage_;
  std::map<ir::VariableId, ExprPtr> values_;
  ir::Block checks_;
  bool is_single_ = false;
  std::optional<Code> code_;  // Of the last check on the old value.
};

ir::Stmt checked(Span span, const ExprPtr& condition, Code code, const std::string& message,
                 const ExprPtr& value, Guess guess = Guess::None) {
  const std::size_t gap = message.find("{}");
  const ir::Fault fault{span, code, {message.substr(0, gap), message.substr(gap + 2)}, {}, {}, guess};
  return {span, ir::Check{condition, std::make_shared<const ir::Fault>(fault), {value}}};
}

Epilogue finalise_exact_sum(const Rule& rule, const ExprPtr& old, const std::vector<ExprPtr>& totals,
                            Span span) {
  const ExprPtr start = convert(I128, old);
  // The call has kept no copy of an array that the total may not fit.
  const Guess guess = rule.code == Code::Overflow ? Guess::IntegerFits : Guess::None;
  Epilogue finalised{{}, start};
  for (const int side : {0, 1}) {
    if (!totals[side]) continue;
    const ExprPtr amount = convert(I128, totals[side]);
    const ExprPtr is_exact = apply(Op::NotEqual, {totals[side], integer(U64, UINT64_MAX)});
    const ExprPtr fits = apply(side == 0 ? Op::AddFits : Op::SubtractFits, {start, amount});
    finalised.checks.push_back(checked(
        span, apply(Op::And, {is_exact, fits}), Code::Overflow,
        "integer overflow: the sum that starts at {} does not fit 64 bits in every order", start, guess));
    finalised.value = apply(side == 0 ? Op::Add : Op::Subtract, {finalised.value, amount});
  }
  const StorageInfo& limits = info(rule.storage);
  const ExprPtr fits =
      apply(Op::And, {apply(Op::LessEqual, {integer(I128, limits.least), finalised.value}),
                      apply(Op::LessEqual, {finalised.value, integer(I128, limits.greatest)})});
  if (rule.storage != Storage::I128) {
    finalised.checks.push_back(checked(span, fits, rule.code,
                                       "overflow: the total " + does_not_fit_message(rule.storage, "{}"),
                                       finalised.value, guess));
  }
  finalised.value = convert(old->primitive(), finalised.value);
  return finalised;
}

}  // namespace

ExprPtr Fold::identity() const {
  const bool is_least = combiner == Combiner::Least;
  if (is_least || combiner == Combiner::Greatest) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (type == F64) return constant(type, Number::fraction(is_least ? infinity : -infinity));
    return integer(type, is_least ? range_of(type).greatest : range_of(type).least);
  }
  if (combiner == Combiner::BitAnd) return integer(type, type == U64 ? Int128{UINT64_MAX} : -1);
  if (combiner == Combiner::Product) return integer(type, 1);
  return type == F64 ? constant(type, Number::fraction(-0.0)) : integer(type, 0);
}

ExprPtr Fold::operator()(const ExprPtr& left, const ExprPtr& right) const {
  const auto lesser = [&](const ExprPtr& one, const ExprPtr& other) {
    return select(type, apply(Op::Less, {other, one}), other, one);
  };
  switch (combiner) {
    case Combiner::Sum:
      if (type != U64) return apply(type == I64 ? Op::WrapAdd : Op::Add, {left, right});
      return apply(Op::Add, {left, lesser(right, apply(Op::BitXor, {left, integer(U64, UINT64_MAX)}))});
    case Combiner::Product: return apply(type == I64 ? Op::WrapMultiply : Op::Multiply, {left, right});
    case Combiner::Least: return lesser(left, right);
    case Combiner::Greatest: return select(type, apply(Op::Less, {left, right}), right, left);
    default: return apply(bit_operation(combiner), {left, right});
  }
}

std::optional<Contribution> contribution_of(const ir::Kernel& kernel, const ir::Update& update) {
  return UpdateReader(kernel, update).read();
}

Epilogue finalise(const Rule& rule, const ExprPtr& old, const std::vector<ExprPtr>& totals, Span span) {
  if (rule.kind == Rule::Kind::ExactSum) return finalise_exact_sum(rule, old, totals, span);
  const Fold fold = rule.folds[0];
  // A half is rounded once, from the double.
  const ir::Primitive type = rule.storage == Storage::F16 ? F64 : old->primitive();
  const ExprPtr start = convert(fold.type, old);
  if (rule.kind == Rule::Kind::Plain) return {{}, convert(type, fold(start, totals[0]))};

  ExprPtr value = fold(totals[0], start);
  if (fold.type == F64) {
    const ExprPtr nan = constant(F64, Number::fraction(std::numeric_limits<double>::quiet_NaN()));
    value = select(F64, apply(Op::Equal, {totals[1], integer(U64, 1)}), value, nan);
  }
  return {
      {},
      select(type, apply(Op::Equal, {totals[1], integer(U64, 0)}), convert(type, old), convert(type, value))};
}

}  // namespace percuda::schedule
