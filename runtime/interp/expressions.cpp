// Closures for expressions.

#include <concepts>
#include <functional>

#include "runtime/interp/machine.hpp"

#include "src/prelude/numbers.hpp"

namespace percuda::interp {
namespace {

using ir::Op;

template <class Value>
concept Integer = std::is_same_v<Value, pc::i32> || std::is_same_v<Value, pc::i64> ||
                  std::is_same_v<Value, pc::u64> || std::is_same_v<Value, pc::i128>;

[[noreturn]] void fail_unknown(const ir::Expr& expr) {
  fail(percuda::Code::Internal, expr.span,
       "internal error: the interpreter lacks an operation for this type");
}

template <class Operand, class Function>
auto unary(Machine& machine, const ir::Expr& expr, Function function) {
  using Result = decltype(function(Operand{}));
  return machine.closure<Result>(
      [function, operand = compile<Operand>(machine, *expr.operands[0])] { return function(operand()); });
}

// For the types of hot loops, each kind of operand gets code of its own, with no test and a call site that
// the processor can predict.
template <class Value, class Build>
auto with_reader(Code<Value> code, Build build) {
  if constexpr (std::is_same_v<Value, double> || std::is_same_v<Value, pc::i64>) {
    if (code.cell) return build([cell = code.cell] { return *cell; });
    return build([node = code.node] { return node->run(); });
  } else {
    return build(code);
  }
}

template <class Left, class Right = Left, class Function>
auto binary(Machine& machine, const ir::Expr& expr, Function function) {
  using Result = decltype(function(Left{}, Right{}));
  return with_reader(compile<Left>(machine, *expr.operands.front()), [&](auto left) {
    return with_reader(compile<Right>(machine, *expr.operands.back()), [&](auto right) {
      return machine.closure<Result>([function, left, right] { return function(left(), right()); });
    });
  });
}

template <class Value>
Code<bool> compile_test(Machine& machine, const ir::Expr& expr, Op op) {
  const auto test = [&](auto function) { return binary<Value>(machine, expr, function); };
  switch (op) {
    case Op::Less: return test(std::less<>{});
    case Op::LessEqual: return test(std::less_equal<>{});
    case Op::Equal: return test(std::equal_to<>{});
    case Op::NotEqual: return test(std::not_equal_to<>{});
    default: break;
  }
  if constexpr (Integer<Value>) {
    if (op == Op::InBounds) {
      return test([](Value index, Value length) { return pc::in_bounds(index, length); });
    }
  }
  if constexpr (Integer<Value> && sizeof(Value) > sizeof(pc::i32)) {
    if (op == Op::AddFits) return test([](Value left, Value right) { return pc::add_fits(left, right); });
    if (op == Op::SubtractFits) {
      return test([](Value left, Value right) { return pc::subtract_fits(left, right); });
    }
    if (op == Op::MultiplyFits) {
      return test([](Value left, Value right) { return pc::multiply_fits(left, right); });
    }
  }
  fail_unknown(expr);
}

Code<bool> compile_operation(Machine& machine, const ir::Expr& expr, Op op,
                             std::type_identity<bool> /*result*/) {
  if (op == Op::Not) return unary<bool>(machine, expr, std::logical_not<>{});
  if (op != Op::And && op != Op::Or) {
    return with_primitive(expr.operands[0]->primitive(), [&]<class Value>(std::type_identity<Value>) {
      return compile_test<Value>(machine, expr, op);
    });
  }
  const Code<bool> left = compile<bool>(machine, *expr.operands[0]);
  const Code<bool> right = compile<bool>(machine, *expr.operands[1]);
  if (op == Op::And) return machine.closure<bool>([=] { return left() && right(); });
  return machine.closure<bool>([=] { return left() || right(); });
}

Code<View> compile_operation(Machine& machine, const ir::Expr& expr, Op /*row*/,
                             std::type_identity<View> /*result*/) {
  return machine.closure<View>(
      [array = compile<View>(machine, *expr.operands[0]), index = compile_index(machine, expr.operands[1])] {
        return array().row(index());
      });
}

template <Integer Value>
Code<Value> compile_arithmetic(Machine& machine, const ir::Expr& expr, Op op) {
  const auto of_two = [&](auto function) { return binary<Value>(machine, expr, function); };
  switch (op) {
    case Op::Quotient: return of_two([](Value left, Value right) { return pc::quotient(left, right); });
    case Op::Remainder: return of_two([](Value left, Value right) { return pc::remainder(left, right); });
    case Op::Modulo: return of_two([](Value left, Value right) { return pc::modulo(left, right); });
    case Op::FromEnd: return of_two([](Value index, Value length) { return pc::from_end(index, length); });
    case Op::BitAnd: return of_two(std::bit_and<>{});
    case Op::BitOr: return of_two(std::bit_or<>{});
    case Op::BitXor: return of_two(std::bit_xor<>{});
    case Op::ShiftLeft:
      return binary<Value, pc::i64>(machine, expr,
                                    [](Value word, pc::i64 count) { return pc::shift_left(word, count); });
    case Op::ShiftRight:
      return binary<Value, pc::i64>(machine, expr,
                                    [](Value word, pc::i64 count) { return pc::shift_right(word, count); });
    default: break;
  }
  if constexpr (std::is_same_v<Value, pc::i64>) {
    if (op == Op::WrapAdd) return of_two([](Value left, Value right) { return pc::wrap_add(left, right); });
    if (op == Op::WrapSubtract) {
      return of_two([](Value left, Value right) { return pc::wrap_subtract(left, right); });
    }
    if (op == Op::WrapMultiply) {
      return of_two([](Value left, Value right) { return pc::wrap_multiply(left, right); });
    }
  }
  if constexpr (std::is_same_v<Value, pc::i128>) {
    if (op == Op::WholeRatio) {
      return of_two([](Value left, Value right) { return pc::whole_ratio(left, right); });
    }
  }
  fail_unknown(expr);
}

template <std::floating_point Value>
Code<Value> compile_arithmetic(Machine& machine, const ir::Expr& expr, Op op) {
  switch (op) {
    case Op::Divide: return binary<Value>(machine, expr, std::divides<>{});
    case Op::Power:
      return binary<Value>(machine, expr,
                           [](Value base, Value exponent) { return pc::power(base, exponent); });
    case Op::Square:
      return binary<Value>(machine, expr,
                           [](Value base, Value same) { return static_cast<Value>(pc::square(base, same)); });
    case Op::Negate: return unary<Value>(machine, expr, std::negate<>{});
    case Op::Absolute: return unary<Value>(machine, expr, [](Value value) { return pc::absolute(value); });
    case Op::Truncate: return unary<Value>(machine, expr, [](Value value) { return pc::truncate(value); });
    default: break;
  }
  return with_primitive(
      expr.operands[0]->primitive(), [&]<class Operand>(std::type_identity<Operand>) -> Code<Value> {
        if constexpr (Integer<Operand> && std::is_same_v<Value, double>) {
          if (op == Op::Ratio) {
            return binary<Operand>(machine, expr,
                                   [](Operand left, Operand right) { return pc::ratio(left, right); });
          }
        }
        fail_unknown(expr);
      });
}

template <class Value>
Code<Value> compile_load(Machine& machine, const ir::Expr& expr) {
  const Code<View> array = compile<View>(machine, *expr.operands[0]);
  const Code<pc::i64> index = compile_index(machine, expr.operands[1]);
  return with_element_type(
      expr.operands[0]->array_type().storage, [&]<class Element>(std::type_identity<Element>) -> Code<Value> {
        if constexpr (Integer<Value> ==
                      (std::is_integral_v<Element> || Integer<Element>)&&sizeof(Element) <= sizeof(Value)) {
          return machine.closure<Value>([=, &machine, span = &expr.span] {
            return static_cast<Value>(
                machine.touch<Element>(array(), index(), {.mode = ir::Touch::Mode::Read, .span = span}));
          });
        }
        fail_unknown(expr);
      });
}

Code<double> compile_guarded(Machine& machine, const ir::Expr& expr, Op op) {
  const auto guarded = [&machine](auto function) {
    return [function, &machine](double left, double right) {
      const double result = function(left, right);
      if (pc::may_be_rounded(left, right, result)) machine.fail_rounding_guard();
      return result;
    };
  };
  const auto of_two = [&](auto function) { return binary<double>(machine, expr, guarded(function)); };
  switch (op) {
    case Op::Add: return of_two(std::plus<>{});
    case Op::Subtract: return of_two(std::minus<>{});
    case Op::Multiply: return of_two(std::multiplies<>{});
    case Op::Square: return of_two([](double base, double same) { return pc::square(base, same); });
    case Op::Power: return of_two([](double base, double exponent) { return pc::power(base, exponent); });
    default: break;
  }
  const auto keep = guarded([](double converted, double /*zero*/) { return converted; });
  return with_primitive(expr.operands[0]->primitive(), [&]<class From>(std::type_identity<From>) {
    return unary<From>(machine, expr, [keep](From value) { return keep(pc::convert<double>(value), 0); });
  });
}

template <class Value>
Code<Value> compile_operation(Machine& machine, const ir::Expr& expr, Op op,
                              std::type_identity<Value> /*result*/) {
  if constexpr (std::is_same_v<Value, double>) {
    if (machine.guards_rounding(expr)) return compile_guarded(machine, expr, op);
  }
  switch (op) {
    case Op::Add: return binary<Value>(machine, expr, std::plus<>{});
    case Op::Subtract: return binary<Value>(machine, expr, std::minus<>{});
    case Op::Multiply: return binary<Value>(machine, expr, std::multiplies<>{});
    case Op::Load: return compile_load<Value>(machine, expr);
    case Op::Convert:
      return with_primitive(expr.operands[0]->primitive(), [&]<class From>(std::type_identity<From>) {
        return unary<From>(machine, expr, [](From value) { return pc::convert<Value>(value); });
      });
    default: return compile_arithmetic<Value>(machine, expr, op);
  }
}

template <class Value>
Code<Value> compile_select(Machine& machine, const ir::Expr& expr) {
  return machine.closure<Value>(
      [test = compile<bool>(machine, *expr.operands[0]), if_true = compile<Value>(machine, *expr.operands[1]),
       if_false = compile<Value>(machine, *expr.operands[2])] { return test() ? if_true() : if_false(); });
}

template <class Value>
Code<Value> compile_call(Machine& machine, const ir::Expr& expr, const Builtin& builtin) {
  std::vector<Code<Value>> operands;
  operands.reserve(expr.operands.size());
  for (const ir::ExprPtr& operand : expr.operands) operands.push_back(compile<Value>(machine, *operand));
  return machine.closure<Value>([evaluate = builtin.evaluate, operands = std::move(operands)] {
    Builtin::Arguments arguments{};
    for (std::size_t at = 0; at < operands.size(); ++at) arguments[at] = operands[at]();
    return static_cast<Value>(evaluate(arguments));
  });
}

template <class Value>
Code<Value> compile_extent(Machine& machine, const ir::Expr& expr, int axis) {
  const Code<View> array = compile<View>(machine, *expr.operands[0]);
  if (expr.operands[0]->as<ir::WholeArray>()) {
    return machine.constant(static_cast<Value>(array().extents[axis]));
  }
  return machine.closure<Value>([=] { return static_cast<Value>(array().extents[axis]); });
}

}  // namespace

template <class Value>
Code<Value> compile(Machine& machine, const ir::Expr& expr) {
  if (const auto* named = expr.as<ir::Read>()) return {machine.variable<Value>(named->variable)};
  if (expr.is(Op::Select)) return compile_select<Value>(machine, expr);
  if (expr.as<ir::Intrinsic>()) return std::get<Code<Value>>(compile_intrinsic(machine, expr));
  if constexpr (Handle<Value>) {
    fail_unknown(expr);
  } else if (const auto* op = expr.as<Op>()) {
    return compile_operation(machine, expr, *op, std::type_identity<Value>{});
  } else if constexpr (std::is_same_v<Value, View>) {
    return machine.constant(machine.whole(std::get<ir::WholeArray>(expr.node).array));
  } else {
    if (const auto* known = expr.as<ir::Constant>()) {
      return machine.constant(from_number<Value>(known->value));
    }
    if (const auto* extent = expr.as<ir::Extent>()) return compile_extent<Value>(machine, expr, extent->axis);
    if constexpr (std::is_floating_point_v<Value>) {
      if (const auto* call = expr.as<ir::CallBuiltin>()) {
        return compile_call<Value>(machine, expr, *call->builtin);
      }
    }
    fail_unknown(expr);
  }
}

Code<pc::i64> compile_index(Machine& machine, const ir::ExprPtr& index) {
  return with_primitive(index->primitive(), [&]<class Value>(std::type_identity<Value>) {
    const Code<Value> code = compile<Value>(machine, *index);
    if constexpr (std::is_same_v<Value, pc::i64>) {
      return code;
    } else {
      return machine.closure<pc::i64>([code] { return static_cast<pc::i64>(code()); });
    }
  });
}

template Code<bool> compile(Machine&, const ir::Expr&);
template Code<pc::i32> compile(Machine&, const ir::Expr&);
template Code<pc::i64> compile(Machine&, const ir::Expr&);
template Code<pc::u64> compile(Machine&, const ir::Expr&);
template Code<pc::i128> compile(Machine&, const ir::Expr&);
template Code<float> compile(Machine&, const ir::Expr&);
template Code<double> compile(Machine&, const ir::Expr&);
template Code<View> compile(Machine&, const ir::Expr&);
template Code<pc::List*> compile(Machine&, const ir::Expr&);
template Code<pc::Boxed> compile(Machine&, const ir::Expr&);

}  // namespace percuda::interp
