#include "src/emit/lane_expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "src/ir/types.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

using ir::Op;
using ir::Primitive;

namespace {

bool is_mask(const ir::Type& type) { return type == ir::Type{Primitive::Bool}; }

// Lanes that are off may hold any divisor, so only a constant is safe for the whole vector.
bool has_plain_divisor(const ir::Expr& expr) {
  const ir::Expr& divisor = *expr.operands[1];
  return divisor.as<ir::Constant>() && divisor.range.least > 0;
}

std::string_view sign_of(Op op) {
  switch (op) {
    case Op::Add:
    case Op::WrapAdd: return "+";
    case Op::Subtract:
    case Op::WrapSubtract: return "-";
    case Op::Multiply:
    case Op::WrapMultiply: return "*";
    case Op::BitAnd: return "&";
    case Op::BitOr: return "|";
    case Op::BitXor: return "^";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    case Op::Equal: return "==";
    case Op::NotEqual: return "!=";
    default: return "";
  }
}

// The operation on whole vectors, with its operands as {0} and {1}. Empty if it must go lane by lane.
std::string_view formula_for(const ir::Expr& expr, Op op) {
  const ir::Type& type = expr.operands[0]->type;
  const bool is_signed = type != ir::Type{Primitive::U64};
  const bool shifts_plainly = expr.operands.back()->range.within({0, 63});
  switch (op) {
    case Op::Not: return "~{0}";
    case Op::Negate: return "-{0}";
    case Op::Absolute: return "__builtin_elementwise_abs({0})";
    case Op::Truncate: return "__builtin_elementwise_trunc({0})";
    case Op::Quotient: return has_plain_divisor(expr) ? "{0} / {1}" : "";
    case Op::Remainder: return has_plain_divisor(expr) ? "{0} % {1}" : "";
    case Op::Modulo: return has_plain_divisor(expr) ? "{0} % {1} + (({0} % {1} < 0) & {1})" : "";
    case Op::ShiftLeft:
      return shifts_plainly
                 ? "{0} << (__builtin_convertvector({1}, __typeof__({0})) & int(8 * sizeof {0}[0] - 1))"
                 : "";
    case Op::ShiftRight:
      return shifts_plainly
                 ? "{0} >> (__builtin_convertvector({1}, __typeof__({0})) & int(8 * sizeof {0}[0] - 1))"
                 : "";
    case Op::InBounds: return "PC_MASK({0} < {1} && {0} >= -{1})";
    case Op::FromEnd: return is_signed ? "{0} + (({0} < 0) & {1})" : "{0}";
    case Op::AddFits:
      return is_signed ? "PC_MASK((({0} ^ ({0} + {1})) & ({1} ^ ({0} + {1}))) >= 0)"
                       : "PC_MASK({0} + {1} >= {0})";
    case Op::SubtractFits:
      return is_signed ? "PC_MASK((({0} ^ {1}) & ({0} ^ ({0} - {1}))) >= 0)" : "PC_MASK({0} >= {1})";
    default: return "";
  }
}

}  // namespace

std::string LaneExpressions::lane_type(const ir::Type& type) const {
  if (std::holds_alternative<ir::ArrayType>(type)) return scalars_.type(ir::index_type(kernel_));
  return is_mask(type) ? "int" : scalars_.type(type);
}

std::string LaneExpressions::select(const ir::Type& type, const std::string& mask, const std::string& if_on,
                                    const std::string& if_off) const {
  return fmt::format("pc::select<{}>({}, {}, {})", lane_type(type), mask, if_on, if_off);
}

std::string LaneExpressions::in_lane(ir::VariableId variable, const std::string& lane) {
  const ir::Type& held = kernel_[variable].type;
  std::string value = fmt::format("{}[{}]", scalars_.name(variable), lane);
  const auto* row = std::get_if<ir::ArrayType>(&held);
  if (!row) return is_mask(held) ? value + " != 0" : value;

  const ir::ArrayId origin = row->origins.front();
  std::vector<std::string> extents;
  for (int axis = kernel_[origin].rank - row->rank; axis < kernel_[origin].rank; ++axis) {
    extents.push_back(fmt::format("{}.extent[{}]", scalars_.name(origin), axis));
  }
  return fmt::format("{}{{{}.data, {{{}}}, {}}}", scalars_.type(held), scalars_.name(origin),
                     joined(extents, ", "), value);
}

std::string LaneExpressions::expr(const ir::Expr& expr, const std::string& on) {
  if (!lanes_.varies(expr)) {
    const std::string scalar = scalars_.expr(expr);
    if (is_mask(expr.type)) return fmt::format("pc::Mask(-int({}))", scalar);
    return fmt::format("{}(({}){})", type(expr.type), scalar,
                       std::holds_alternative<ir::ArrayType>(expr.type) ? ".offset" : "");
  }
  if (const auto* named = expr.as<ir::Read>()) return scalars_.name(named->variable);
  if (const auto* called = expr.as<ir::CallBuiltin>()) return builtin(expr, *called->builtin, on);
  return operation(expr, std::get<Op>(expr.node), on);
}

std::string LaneExpressions::offset(const ir::Expr& array, const ir::Expr& index, const std::string& on) {
  const ir::ArrayType& row = array.array_type();
  const ir::ArrayId origin = row.origins.front();
  const std::string length =
      fmt::format("{}.extent[{}]", scalars_.name(origin), kernel_[origin].rank - row.rank);
  const std::string start =
      lanes_.varies(array) ? expr(array, on) : fmt::format("({}).offset", scalars_.expr(array));
  return fmt::format("({} * {} + {})", start, length, expr(index, on));
}

// Each element of a local array is a run of lanes.
std::string LaneExpressions::access(std::string_view function, const ir::Type& value, const ir::Expr& array,
                                    const ir::Expr& index, const std::string& on) {
  const ir::ArrayId origin = array.array_type().origins.front();
  const bool is_local = kernel_[origin].role == ir::Array::Role::Local;
  const char* pattern = "scattered";
  if (!lanes_.varies(array) && (is_local ? !lanes_.varies(index) : lanes_.is_consecutive(index)))
    pattern = is_local ? "own" : is_streaming_ ? "stream" : "consecutive";
  std::string at = offset(array, index, on);
  if (is_local) {
    at += fmt::format(" * pc::gang + __builtin_convertvector(pc::lane_numbers, {})", type(array.type));
  }
  return fmt::format("pc::{}<{}, pc::{}, {}>({}.data, {}, {}", function, lane_type(value), pattern,
                     lane_type(array.type), scalars_.name(origin), at, on);
}

std::string LaneExpressions::spell(const ir::Polynomial& polynomial) {
  return "(" + scalars_.expr(*polynomial.to_expr(kernel_)) + ")";
}

std::string LaneExpressions::first_offset(const schedule::Place& place) {
  return fmt::format("({} + {} * {})", spell(place.offset.with(lanes_.counter(), {})),
                     spell(place.offset.stride(lanes_.counter())), first_lane_);
}

std::string LaneExpressions::element_type(ir::ArrayId array) const {
  constexpr std::string_view qualifier = "const ";
  const std::string type = scalars_.element_type(array);
  return type.starts_with(qualifier) ? type.substr(qualifier.size()) : type;
}

std::string LaneExpressions::walk(ir::ArrayId array, const std::string& first, const ir::Polynomial& across,
                                  const ir::Polynomial& along) {
  ir::Polynomial size(1);
  for (int axis = 0; axis < kernel_[array].rank; ++axis)
    size = size * ir::Polynomial(ir::Atom{array, static_cast<std::size_t>(axis)});
  return fmt::format("{{{}.data, {}, {}, {}, {}}}", scalars_.name(array), spell(size), first, spell(across),
                     spell(along));
}

// The hardware's own prefetch starts afresh at each page, and does not follow a walk down columns.
std::optional<LaneExpressions::Run> LaneExpressions::run_at(const schedule::Place& place, bool writes) {
  constexpr int rows_ahead = 8;
  const std::optional<ir::Polynomial> stride = schedule::stride_in_lanes(place, lanes_);
  const std::int64_t step = stride ? stride->as_constant().value_or(0) : 0;
  if (std::abs(step) != 1 || !schedule::has_vector_elements(kernel_[place.array])) return std::nullopt;
  Run run{fmt::format("{}.data + {}", scalars_.name(place.array), first_offset(place)),
          static_cast<int>(step)};
  if (!places_->leads(place)) return run;
  if (loop_ && !place.offset.stride(*loop_).as_constant()) {
    run.prefetch = fmt::format("pc::prefetch_gang<false, 2>({}, {} * {})", run.first,
                               rows_ahead * info(kernel_[place.array].storage).bytes,
                               spell(place.offset.stride(*loop_)));
  } else if (is_streaming_ && !loop_) {
    run.prefetch = fmt::format("pc::prefetch_gang<{}, 3>({}, {}pc::stream_distance)", writes, run.first,
                               step < 0 ? "-" : "");
  }
  return run;
}

std::string LaneExpressions::load(const ir::Expr& expr, const std::string& on) {
  const std::optional<schedule::Place> place = places_->of(expr.operands.front(), expr.operands.back());
  if (const std::optional<std::string> staged = place && stage_ ? stage_(*place) : std::nullopt)
    return fmt::format("__builtin_convertvector({}, {})", *staged, type(expr.type));
  if (const std::optional<Run> run = place ? run_at(*place, false) : std::nullopt) {
    return fmt::format("({}{}pc::load_run<{}, {}>({}, {}))", run->prefetch, run->prefetch.empty() ? "" : ", ",
                       lane_type(expr.type), run->step, run->first, on);
  }
  const ir::Expr& array = *expr.operands.front();
  const ir::Expr& index = *expr.operands.back();
  const ir::ArrayId origin = array.array_type().origins.front();
  if (!lanes_.varies(array) || !index.as<ir::Constant>() || kernel_[origin].role == ir::Array::Role::Local)
    return access("load", expr.type, array, index, on) + ")";
  return fmt::format("pc::load_field<{0}, {1}>({2}.data, {3}, {4}, {2}.extent[{5}])", lane_type(expr.type),
                     lane_type(array.type), scalars_.name(origin), offset(array, index, on), on,
                     kernel_[origin].rank - 1);
}

std::string LaneExpressions::store(const ir::Store& store, const std::string& on) {
  const std::optional<schedule::Place> place = places_->of(store.array, store.index);
  if (const std::optional<std::string> staged = place && stage_ ? stage_(*place) : std::nullopt) {
    return fmt::format("pc::put<{}, {}>({}, {}, {});\n", element_type(place->array),
                       lane_type(store.value->type), *staged, on, expr(*store.value, on));
  }
  if (const std::optional<Run> run = place ? run_at(*place, true) : std::nullopt) {
    return fmt::format("{}{}pc::store_run<{}, {}>({}, {}, {});\n", run->prefetch,
                       run->prefetch.empty() ? "" : ";\n", lane_type(store.value->type), run->step,
                       run->first, on, expr(*store.value, on));
  }
  const std::string start = access("store", store.value->type, *store.array, *store.index, on);
  return fmt::format("{}, {});\n", start, expr(*store.value, on));
}

std::string LaneExpressions::with_operands(
    const ir::Expr& expr, const std::string& on,
    const std::function<std::string(const std::vector<std::string>&)>& combine) {
  std::string text = "({ ";
  std::vector<std::string> names;
  for (const ir::ExprPtr& operand : expr.operands) {
    names.push_back(scalars_.claim("v"));
    text += fmt::format("{} {} = {}; ", type(operand->type), names.back(), this->expr(*operand, on));
  }
  return text + combine(names) + "; })";
}

std::string LaneExpressions::lane_by_lane(const ir::Expr& expr, const std::string& function,
                                          const std::string& on) {
  return with_operands(expr, on, [&](const std::vector<std::string>& names) {
    const std::string lane = scalars_.claim("lane");
    const std::string result = scalars_.claim("v");
    std::string text;
    std::vector<std::string> arguments;
    for (std::size_t at = 0; at < names.size(); ++at) {
      const std::string spread = scalars_.claim("v");
      text += fmt::format("const auto {} = PC_SPREAD({}, {}); ", spread, lane_type(expr.operands[at]->type),
                          names[at]);
      arguments.push_back(fmt::format("{}.lane[{}]", spread, lane));
    }
    return text + fmt::format(
                      "pc::Spread<{0}> {1}{{}}; PC_EACH_LANE({2}, PC_BITS({3})) {1}.lane[{2}] = {4}{5}({6}); "
                      "__builtin_bit_cast({7}, {1})",
                      lane_type(expr.type), result, lane, on, is_mask(expr.type) ? "-" : "", function,
                      joined(arguments, ", "), type(expr.type));
  });
}

// Whether it may be evaluated for lanes, or a whole gang, that would not have reached it.
bool LaneExpressions::is_harmless(const ir::Expr& expr) const {
  const bool divides = expr.is(Op::Quotient) || expr.is(Op::Remainder) || expr.is(Op::Modulo) ||
                       expr.is(Op::Ratio) || expr.is(Op::WholeRatio);
  if (expr.is(Op::Load) || expr.is(Op::Power) || expr.as<ir::CallBuiltin>() ||
      (divides && !has_plain_divisor(expr))) {
    return false;
  }
  // Scalar C++ may assume that integers do not overflow, which may hold of a variable only where it is
  // reached.
  const auto is_fixed = [](const ir::ExprPtr& operand) {
    return operand->as<ir::Constant>() || operand->as<ir::Extent>();
  };
  const bool is_scalar_arithmetic =
      !lanes_.varies(expr) && expr.as<Op>() && ir::is_integer(expr.type) && !expr.is(Op::Convert);
  if (is_scalar_arithmetic && !std::ranges::all_of(expr.operands, is_fixed)) return false;
  return std::ranges::all_of(expr.operands,
                             [&](const ir::ExprPtr& operand) { return is_harmless(*operand); });
}

std::string LaneExpressions::guarded(const ir::Expr& expr, const std::string& mask) {
  const std::string on = scalars_.claim("on");
  // Without its parentheses, `Lanes<int>(name)` would declare a variable.
  if (is_harmless(expr)) {
    return fmt::format("({{ const pc::Mask {} = {}; ({}); }})", on, mask, this->expr(expr, on));
  }
  return fmt::format("({{ const pc::Mask {0} = {1}; PC_ANY({0}) ? {2} : {3}{{}}; }})", on, mask,
                     this->expr(expr, on), type(expr.type));
}

std::string LaneExpressions::choice(const ir::Expr& expr, const std::string& on) {
  const std::string test = scalars_.claim("test");
  const std::string first = this->expr(*expr.operands[0], on);
  const std::string if_true =
      expr.is(Op::Or) ? test : guarded(*expr.operands[1], fmt::format("{} & {}", on, test));
  const std::string if_false =
      expr.is(Op::And) ? test : guarded(*expr.operands.back(), fmt::format("{} & ~{}", on, test));
  const std::string result = expr.is(Op::Select)
                                 ? select(expr.type, test, if_true, if_false)
                                 : fmt::format("{} {} {}", if_true, expr.is(Op::And) ? '&' : '|', if_false);
  return fmt::format("({{ const pc::Mask {} = {}; {}; }})", test, first, result);
}

std::string LaneExpressions::conversion(const ir::Expr& expr, const std::string& on) {
  const ir::Expr& from = *expr.operands[0];
  const std::string value = this->expr(from, on);
  if (ir::is_fraction(from.type) && !ir::is_fraction(expr.type)) {
    return fmt::format("pc::truncated<{}, {}>({})", lane_type(expr.type), lane_type(from.type), value);
  }
  return fmt::format("__builtin_convertvector({}{}, {})", is_mask(from.type) ? "-" : "", value,
                     type(expr.type));
}

// Functions that round correctly run on whole vectors. The rest are libm's, as perl's are.
std::string LaneExpressions::builtin(const ir::Expr& expr, const Builtin& builtin, const std::string& on) {
  const std::string_view name = builtin.c_name;
  if (name == "sqrt") {
    return fmt::format("pc::square_root<{}>({})", lane_type(expr.type), this->expr(*expr.operands[0], on));
  }
  if (name == "floor" || name == "ceil" || name == "trunc") {
    return fmt::format("__builtin_elementwise_{}({})", name, this->expr(*expr.operands[0], on));
  }
  return lane_by_lane(expr, CExpressions::function_for(builtin, expr.primitive()), on);
}

std::string LaneExpressions::operation(const ir::Expr& expr, Op op, const std::string& on) {
  const ir::Expr& first = *expr.operands.front();
  const ir::Expr& last = *expr.operands.back();
  if (op == Op::Select || op == Op::And || op == Op::Or) return choice(expr, on);
  if (op == Op::Convert) return conversion(expr, on);
  if (op == Op::Row) return offset(first, last, on);
  if (op == Op::Load) return load(expr, on);

  const bool must_round = op == Op::Divide || (op == Op::Multiply && !scalars_.may_fuse(expr));
  if (const std::string_view sign = sign_of(op); must_round || !sign.empty()) {
    const std::string left = this->expr(first, on);
    const std::string right = this->expr(last, on);
    if (must_round) {
      return fmt::format("pc::{}<{}>({}, {})", op == Op::Divide ? "div" : "mul", lane_type(expr.type), left,
                         right);
    }
    return fmt::format("{}({} {} {})", is_mask(expr.type) ? "PC_MASK" : "", left, sign, right);
  }
  const std::string_view formula = formula_for(expr, op);
  if (formula.empty()) return lane_by_lane(expr, fmt::format("pc::{}", ir::info(op).name), on);
  return with_operands(expr, on, [&](const std::vector<std::string>& names) {
    return fmt::format(fmt::runtime(formula), names.front(), names.back());
  });
}

}  // namespace percuda::emit
