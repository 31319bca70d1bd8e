#include "src/parallel/control.hpp"

#include <cmath>
#include <utility>

#include "src/analysis/interval_arithmetic.hpp"
#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"

namespace percuda::parallel {
namespace {

std::optional<Op> overflow_test_for(Op op) {
  switch (op) {
    case Op::Add: return Op::AddFits;
    case Op::Subtract: return Op::SubtractFits;
    case Op::Multiply: return Op::MultiplyFits;
    default: return std::nullopt;
  }
}

// What the hardware may add to an element in place of running the update, or null.
ExprPtr addend_of(Op op, Storage storage, const ExprPtr& term) {
  if (info(storage).bytes != 4 && info(storage).bytes != 8) return nullptr;
  const Primitive type = ir::loaded_type(storage);
  if (op == Op::Add || op == Op::WrapAdd) return ir::convert(type, term);
  if (ir::is_fraction(type)) return ir::apply(Op::Negate, {ir::convert(type, term)});
  return ir::convert(type, ir::apply(Op::WrapSubtract, {word(0), ir::convert(Primitive::I64, term)}));
}

}  // namespace

Block Control::capture(const std::function<void()>& write) {
  Block before = take();
  write();
  return std::exchange(code_, std::move(before));
}

VariableId Control::variable(std::string name, const ExprPtr& value) {
  const VariableId made = ir::add_variable(kernel_, std::move(name), value->type);
  emit(assign(made, value, span_));
  return made;
}

ExprPtr Control::hold(const ExprPtr& value) {
  return value->as<ir::Constant>() ? value : ir::read(kernel_, variable("", value));
}

void Control::require(const ExprPtr& condition, std::string that) {
  if (ir::constant_truth(*condition) != true) emit(bail_out_unless(condition, span_, std::move(that)));
}

ExprPtr Control::speculate(const ExprPtr& expr) {
  return ir::rewrite_bottom_up(expr, [&](const ExprPtr& node) {
    const std::vector<ExprPtr>& operands = node->operands;
    const std::optional<Op> fits =
        node->as<Op>() && ir::is_integer(node->type) ? overflow_test_for(*node->as<Op>()) : std::nullopt;
    if (fits) require(ir::apply(*fits, operands));
    if (divides_integers(*node))
      require(ir::apply(Op::NotEqual, {operands[1], ir::integer(operands[1]->primitive(), 0)}));
    if (node->is(Op::Row) || node->is(Op::Load)) {
      const ExprPtr index = ir::convert(Primitive::I64, operands[1]);
      require(both(is_at_most(word(0), index), is_less(index, extent_of(kernel_, operands[0]))));
    }
    return fits || node->is(Op::Load) ? hold(node) : node;
  });
}

ExprPtr Control::value_of(const ir::Polynomial& polynomial, const ir::Definitions& definitions) {
  return speculate(ir::rewrite_bottom_up(polynomial.to_expr(kernel_), [&](const ExprPtr& node) {
    const auto definition = node->as<ir::Read>() ? definitions.find(*variable_of(*node)) : definitions.end();
    return definition == definitions.end() ? node : definition->second;
  }));
}

ExprPtr Control::greatest_of(std::span<const ir::Polynomial> bounds, const ir::Definitions& definitions) {
  ExprPtr greatest = word(0);
  for (const ir::Polynomial& bound : bounds) greatest = hold(larger(greatest, value_of(bound, definitions)));
  return greatest;
}

void Control::enforce(const Guard& guard, const ir::Definitions& definitions, const std::string& that) {
  for (const std::vector<ir::Constraint>& conjunction : guard.forbidden) {
    ExprPtr all = ir::boolean(true);
    for (const auto& [value, kind] : conjunction) {
      const Op test = kind == ir::Constraint::Kind::NotNegative ? Op::LessEqual
                      : kind == ir::Constraint::Kind::Zero      ? Op::Equal
                                                                : Op::NotEqual;
      all = both(all, ir::apply(test, {word(0), value_of(value, definitions)}));
    }
    require(negated(all), that);
  }
  for (const auto& [one, other] : guard.distinct) {
    const auto address = [](const ExprPtr& array) {
      return ir::call(Intrinsic::UnboxSigned, {boxed(array)});
    };
    require(ir::apply(Op::NotEqual, {address(one), address(other)}));
  }
}

ExprPtr Control::slot(std::string name, Primitive type, ir::Sharing sharing) {
  const ArrayId array = draft_.add_array("$" + std::move(name), storage_for(type), 1);
  kernel_[array].shape = {1};
  kernel_[array].sharing = sharing;
  return ir::whole_array(kernel_, array);
}

Stmt Control::store(const ExprPtr& slot, const ExprPtr& value) const {
  return {span_, ir::Store{slot, word(0), ir::convert(ir::loaded_type(slot->array_type().storage), value)}};
}

void Control::perform(Routine routine, std::vector<ExprPtr> operands, std::optional<VariableId> result) {
  emit({span_, ir::Perform{routine, std::move(operands), result}});
}

Stmt Control::nest(std::vector<ir::Parallel::Axis> axes, Block body) {
  const ir::VariableSet exposed = ir::Liveness(body).at_start_of(body);
  ir::Renaming copies;
  const auto copy_of = [&](VariableId variable) {
    kernel_.variables.push_back(kernel_[variable]);
    return copies[variable] = static_cast<VariableId>(kernel_.variables.size() - 1);
  };
  Block cell;
  for (const VariableId variable : ir::variables_set_in(body)) {
    const VariableId copy = copy_of(variable);
    if (exposed.contains(variable)) cell.push_back(assign(copy, ir::read(kernel_, variable), span_));
  }
  for (ir::Parallel::Axis& axis : axes) axis.counter = copy_of(axis.counter);
  ir::rename_variables(body, copies);
  ir::append(cell, std::move(body));
  return {span_, ir::Parallel{std::move(axes), std::move(cell)}};
}

Stmt update_of(ir::Kernel& kernel, Combiner combiner, Op op, const ExprPtr& array, const ExprPtr& index,
               const ExprPtr& term, Span span) {
  const Storage storage = array->array_type().storage;
  const Primitive loaded = ir::loaded_type(storage);
  ir::Update update{combiner, array, index,
                    combiner == Combiner::Sum ? addend_of(op, storage, term) : nullptr,
                    ir::add_variable(kernel, "old", loaded)};
  const ExprPtr old = ir::convert(term->primitive(), ir::read(kernel, update.old));
  const bool is_extreme = combiner == Combiner::Least || combiner == Combiner::Greatest;
  const auto beats = [&](const ExprPtr& one, const ExprPtr& other) {
    return combiner == Combiner::Least ? is_less(one, other) : is_less(other, one);
  };
  const ExprPtr value = !is_extreme      ? ir::apply(op, {old, term})
                        : op == Op::Less ? ir::apply(Op::Select, {beats(term, old), term, old})
                                         : ir::apply(Op::Select, {beats(old, term), old, term});
  if (const std::optional<Op> fits = ir::is_integer(term->type) ? overflow_test_for(op) : std::nullopt)
    update.body.push_back(bail_out_unless(ir::apply(*fits, {old, term}), span));
  const ir::Range held{info(storage).least, info(storage).greatest};
  if (info(storage).is_integer && !kernel.allows_contraction && !value->range.within(held))
    update.body.push_back(bail_out_unless(is_within(value, held), span));
  update.value = storage == Storage::F16 ? value : ir::convert(loaded, value);
  return {span, std::move(update)};
}

ExprPtr identity_of(Combiner combiner, Primitive type) {
  const bool is_fraction = ir::is_fraction(type);
  switch (combiner) {
    case Combiner::Sum:
      return is_fraction ? ir::constant(type, Number::fraction(-0.0)) : ir::integer(type, 0);
    case Combiner::Product: return ir::integer(type, 1);
    case Combiner::Least:
      return is_fraction ? ir::constant(type, Number::fraction(HUGE_VAL))
                         : ir::integer(type, ir::range_of(type).greatest);
    case Combiner::Greatest:
      return is_fraction ? ir::constant(type, Number::fraction(-HUGE_VAL))
                         : ir::integer(type, ir::range_of(type).least);
    case Combiner::BitAnd: return ir::integer(type, type == Primitive::I64 ? -1 : greatest_integer);
    default: return ir::integer(type, 0);
  }
}

}  // namespace percuda::parallel
