#include "src/parallel/shorthand.hpp"

#include <algorithm>

namespace percuda::parallel {
namespace {

bool is(const ExprPtr& expr, Int128 value) {
  return expr->as<ir::Constant>() && expr->range == ir::Range::just(value);
}

// Finds how many statements that suit the ways to each place have passed, as a set of bits.
struct PathCounter {
  static constexpr unsigned never = 1;
  static constexpr unsigned once = 2;
  static constexpr unsigned often = 4;

  const std::function<bool(const Stmt&)>& suits;
  std::map<ir::LabelId, unsigned> at_labels;

  unsigned after(const Block& block, unsigned counts) {
    for (const Stmt& stmt : block) counts = after(stmt, counts);
    return counts;
  }

  unsigned after(const Stmt& stmt, unsigned counts) {
    if (suits(stmt)) return (counts << 1 | (counts & often)) & (once | often);
    if (const auto* branch = stmt.as<ir::If>())
      return after(branch->then, counts) | after(branch->otherwise, counts);
    if (const auto* leave = stmt.as<ir::Leave>()) return at_labels[leave->label] |= counts, 0;
    if (const auto* region = stmt.as<ir::Region>()) {
      counts = after(region->body, counts);
      counts |= at_labels[region->label];
      at_labels.erase(region->label);
      return counts;
    }
    ir::for_each_block(stmt, [&](const Block& body) {
      if (find_stmt(body, suits)) counts |= often;
      after(body, counts);
    });
    return counts;
  }
};

}  // namespace

ExprPtr plus(const ExprPtr& left, const ExprPtr& right) {
  return is(left, 0) ? right : is(right, 0) ? left : ir::apply(Op::Add, {left, right});
}

ExprPtr minus(const ExprPtr& left, const ExprPtr& right) {
  return is(right, 0) ? left : ir::apply(Op::Subtract, {left, right});
}

ExprPtr times(const ExprPtr& left, const ExprPtr& right) {
  return is(left, 1) ? right : is(right, 1) ? left : ir::apply(Op::Multiply, {left, right});
}

ExprPtr larger(const ExprPtr& one, const ExprPtr& other) {
  return ir::apply(Op::Select, {is_less(one, other), other, one});
}
ExprPtr smaller(const ExprPtr& one, const ExprPtr& other) {
  return ir::apply(Op::Select, {is_less(other, one), other, one});
}

ExprPtr is_within(const ExprPtr& number, ir::Range range) {
  if (ir::is_integer(number->type)) {
    if (number->range.within(range)) return ir::boolean(true);
    range = overlap(range, ir::range_of(number->type));
  }
  const Primitive type = number->primitive();
  return both(is_at_most(ir::integer(type, range.least), number),
              is_at_most(number, ir::integer(type, range.greatest)));
}

ExprPtr extent_of(const ir::Kernel& kernel, const ExprPtr& array, int axis) {
  return ir::convert(Primitive::I64, ir::extent(kernel, array, axis));
}

ExprPtr as_type(Primitive type, const ExprPtr& number) {
  if (type != Primitive::Bool || number->type == ir::Type{type}) return ir::convert(type, number);
  return ir::apply(Op::NotEqual, {number, ir::integer(number->primitive(), 0)});
}

Stmt repeat_while(ir::LabelId exit, const ExprPtr& condition, Block body, Span span) {
  body.insert(body.begin(), when(negated(condition), {{span, ir::Leave{exit}}}, span));
  return {span, ir::Region{exit, {{span, ir::Loop{std::move(body)}}}}};
}

ExprPtr blank_of(const ir::Type& type) {
  if (const auto* primitive = std::get_if<Primitive>(&type)) return ir::integer(*primitive, 0);
  return ir::call(type == ir::Type{ir::Handle::List} ? Intrinsic::NoList : Intrinsic::BoxUndef);
}

ExprPtr boxed(const ExprPtr& value) {
  if (value->type == ir::Type{ir::Handle::Boxed}) return value;
  if (value->type == ir::Type{ir::Handle::List}) return ir::call(Intrinsic::BoxList, {value});
  if (std::holds_alternative<ir::ArrayType>(value->type)) return ir::call(Intrinsic::BoxArray, {value});
  return ir::is_fraction(value->type)
             ? ir::call(Intrinsic::BoxFraction, {ir::convert(Primitive::F64, value)})
             : ir::call(Intrinsic::BoxInteger, {ir::convert(Primitive::I128, value)});
}

Storage storage_for(Primitive type) {
  switch (type) {
    case Primitive::U64: return Storage::U64;
    case Primitive::I128: return Storage::I128;
    case Primitive::F32: return Storage::F32;
    case Primitive::F64: return Storage::F64;
    default: return Storage::I64;
  }
}

Stmt bail_out_unless(ExprPtr condition, Span span, std::string otherwise) {
  const ir::Fault fault{span, Code::BailOut, {std::move(otherwise)}};
  return {span, ir::Check{std::move(condition), std::make_shared<const ir::Fault>(fault)}};
}

Stmt guess_that(ExprPtr condition, Guess guess, Span span) {
  const ir::Fault fault{.span = span, .code = Code::BailOut, .text = {""}, .guess = guess};
  return {span, ir::Check{std::move(condition), std::make_shared<const ir::Fault>(fault)}};
}

Stmt count_up(ir::Kernel& kernel, const ExprPtr& begin, const ExprPtr& end, Span span,
              const std::function<Block(const ExprPtr&)>& each) {
  const VariableId counter = ir::add_variable(kernel, "", Primitive::I64);
  return {span, ir::For{counter, begin, end, each(ir::read(kernel, counter))}};
}

ExprPtr hold(ir::Kernel& kernel, const ExprPtr& value, Block& code, Span span) {
  const VariableId held = ir::add_variable(kernel, "", value->type);
  code.push_back(assign(held, value, span));
  return ir::read(kernel, held);
}

bool is_bail_out(const Stmt& stmt) {
  return stmt.as<ir::Check>() && stmt.as<ir::Check>()->fault->code == Code::BailOut;
}

bool divides_integers(const ir::Expr& expr) {
  return expr.is(Op::Quotient) || expr.is(Op::Remainder) || expr.is(Op::Modulo) || expr.is(Op::Ratio) ||
         expr.is(Op::WholeRatio);
}

std::optional<VariableId> variable_of(const ir::Expr& expr) {
  return expr.as<ir::Read>() ? std::optional(expr.as<ir::Read>()->variable) : std::nullopt;
}

const ir::Perform* routine_in(const Stmt& stmt, Routine routine) {
  const auto* perform = stmt.as<ir::Perform>();
  return perform && perform->routine == routine ? perform : nullptr;
}

ExprPtr target_of(const Stmt& stmt) {
  if (const auto* store = stmt.as<ir::Store>()) return store->array;
  return stmt.as<ir::Update>() ? stmt.as<ir::Update>()->array : nullptr;
}

bool is_part_of(const ir::Expr& array, ArrayId origin) {
  return std::ranges::count(array.array_type().origins, origin) > 0;
}

std::map<VariableId, int> count_reads(std::span<const Stmt> block) {
  std::map<VariableId, int> reads;
  ir::for_each_stmt(block, [&](const Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (const std::optional<VariableId> variable = variable_of(*node)) ++reads[*variable];
    });
  });
  return reads;
}

std::map<VariableId, int> count_assignments(std::span<const Stmt> block) {
  std::map<VariableId, int> assignments;
  ir::for_each_stmt(block, [&](const Stmt& stmt) {
    ir::for_each_variable_set(stmt, [&](VariableId set) { ++assignments[set]; });
  });
  return assignments;
}

bool happens_once(const Block& block, const std::function<bool(const Stmt&)>& suits) {
  PathCounter counter{suits};
  return counter.after(block, PathCounter::never) == PathCounter::once && counter.at_labels.empty();
}

ExprPtr substituted(const ExprPtr& expr, VariableId variable, const ExprPtr& value) {
  return ir::rewrite_bottom_up(
      expr, [&](const ExprPtr& node) { return variable_of(*node) == variable ? value : node; });
}

void substitute(Block& block, VariableId variable, const ExprPtr& value) {
  ir::rewrite_bottom_up(block,
                        [&](const ExprPtr& node) { return variable_of(*node) == variable ? value : node; });
}

}  // namespace percuda::parallel
