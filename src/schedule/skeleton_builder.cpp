#include "src/schedule/skeleton_builder.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule::skeleton {
namespace {

std::vector<ExprPtr> of_one_type(const Term& left, const Term& right) {
  const ir::Primitive type = std::max(left->primitive(), right->primitive());
  return {ir::convert(type, left), ir::convert(type, right)};
}

Term binary(ir::Op op, const Term& left, const Term& right) {
  return ir::apply(op, of_one_type(left, right));
}

bool is_just(const Term& term, int value) {
  return term->as<ir::Constant>() && term->range == ir::Range::just(value);
}

}  // namespace

Term::Term(int value) : ExprPtr(ir::integer(ir::Primitive::I32, value)) {}

Term operator+(const Term& left, const Term& right) {
  return is_just(right, 0) ? left : binary(ir::Op::Add, left, right);
}
Term operator-(const Term& left, const Term& right) {
  return is_just(right, 0) ? left : binary(ir::Op::Subtract, left, right);
}
Term operator*(const Term& left, const Term& right) {
  return is_just(right, 1) ? left : binary(ir::Op::Multiply, left, right);
}
Term operator/(const Term& left, const Term& right) {
  return is_just(right, 1) ? left : binary(ir::Op::Quotient, left, right);
}
Term operator%(const Term& left, const Term& right) {
  return is_just(right, 1) ? Term(0) : binary(ir::Op::Remainder, left, right);
}
Term operator&(const Term& left, const Term& right) { return binary(ir::Op::BitAnd, left, right); }
Term operator^(const Term& left, const Term& right) { return binary(ir::Op::BitXor, left, right); }
Term below(const Term& left, const Term& right) { return binary(ir::Op::Less, left, right); }
Term up_to(const Term& left, const Term& right) { return binary(ir::Op::LessEqual, left, right); }
Term both(const Term& first, const Term& second) { return ir::apply(ir::Op::And, {first, second}); }

Term either(const Term& condition, const Term& if_true, const Term& if_false) {
  const std::vector<ExprPtr> arms = of_one_type(if_true, if_false);
  return ir::apply(ir::Op::Select, {condition, arms[0], arms[1]});
}

Term least(const Term& left, const Term& right) { return either(below(left, right), left, right); }
Term greatest(const Term& left, const Term& right) { return either(below(left, right), right, left); }

ir::Primitive count_type(ir::Range begin, ir::Range end, int room) {
  const Int128 most = std::max({end.greatest - begin.least, end.greatest, -begin.least}) + room;
  return most < INT32_MAX ? ir::Primitive::I32 : most < INT64_MAX ? ir::Primitive::I64 : ir::Primitive::U64;
}

void append(Steps& steps, Steps more) { std::ranges::move(more, std::back_inserter(steps)); }

Step unrolled(VariableId counter, int count, Steps body) {
  return {Repeat{counter, Term(count), count, std::move(body)}};
}

Builder::Builder(const Scheduled& scheduled)
    : schedule_(scheduled.schedule), grid_(grid_of(scheduled.kernel)), result_{scheduled.kernel} {
  for (std::size_t axis = 0; axis < axes(); ++axis) blocks_.push_back(variable_like(counter(axis), "_block"));
}

VariableId Builder::variable(std::string name, ir::Type type) {
  return ir::add_variable(result_.kernel, std::move(name), std::move(type));
}

VariableId Builder::variable_like(VariableId other, std::string_view suffix) {
  return variable(kernel()[other].name + std::string(suffix), kernel()[other].type);
}

BufferId Builder::buffer(Buffer buffer) {
  result_.buffers.push_back(std::move(buffer));
  return static_cast<BufferId>(result_.buffers.size() - 1);
}

Term Builder::read(VariableId variable) const { return ir::read(kernel(), variable); }

Term Builder::converted(VariableId variable, const Term& value) const {
  return ir::is_integer(value->type) ? Term(ir::convert(read(variable)->primitive(), value)) : value;
}

Step Builder::let(VariableId variable, const Term& value, bool is_constant) const {
  return {Let{variable, converted(variable, value), is_constant}};
}

Step Builder::set(VariableId variable, const Term& value) const {
  return {Set{variable, converted(variable, value)}};
}

Steps Builder::start(std::size_t narrow_axes, ExprPtr by_diagonal) const {
  Steps steps{{ThreadNumber{thread_}}, {BlockNumbers{blocks_, std::move(by_diagonal)}}};
  for (std::size_t axis = 0; axis < narrow_axes; ++axis) steps.push_back(let(counter(axis), block(axis)));
  return steps;
}

}  // namespace percuda::schedule::skeleton
