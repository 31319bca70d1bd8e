#include "src/emit/c_expressions.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::emit {

using ir::Op;
using ir::Primitive;

namespace {

std::string storage_type(Storage storage) {
  if (storage == Storage::I32) return "int";
  return fmt::format("{}{}",
                     storage == Storage::F32 || storage == Storage::F64 ? "" : "pc::", info(storage).c_type);
}

}  // namespace

CExpressions::CExpressions(const ir::Kernel& kernel, Processor processor)
    : kernel_(kernel), processor_(processor) {
  for (const ir::Array& array : kernel.arrays) is_mutable_.push_back(array.written);
  // Arrays that one variable may hold must have one type.
  const auto note = [&](const ir::Type& held) {
    const auto* array = std::get_if<ir::ArrayType>(&held);
    if (!array || array->origins.size() == 1) return;
    for (const ir::ArrayId origin : array->origins) is_mutable_[index_of(origin)] = true;
  };
  for (const ir::Variable& variable : kernel.variables) note(variable.type);
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) { note(expr->type); });
  });
}

const std::string& CExpressions::name(ir::VariableId variable) {
  std::string& known = variables_[variable];
  if (known.empty()) known = claim(kernel_[variable].name);
  return known;
}

const std::string& CExpressions::name(ir::ArrayId array) {
  std::string& known = arrays_[array];
  const ir::Array& named = kernel_[array];
  if (known.empty()) {
    known = claim(named.role == ir::Array::Role::Definedness ? named.name + "_defined" : named.name);
  }
  return known;
}

std::string CExpressions::element_type(ir::ArrayId array) const {
  return (is_mutable_[index_of(array)] ? "" : "const ") + storage_type(kernel_[array].storage);
}

std::string CExpressions::type(const ir::Type& type) const {
  constexpr std::array names{"bool", "int", "pc::i64", "pc::u64", "pc::i128", "float", "double"};
  return match(
      type, [&](Primitive primitive) { return std::string(names.at(index_of(primitive))); },
      [&](const ir::ArrayType& array) {
        const ir::ArrayId origin = array.origins.front();
        const std::string shape =
            fmt::format("{}, {}, {}", element_type(origin), array.rank,
                        names.at(index_of(widens_subscripts() ? Primitive::I64 : ir::index_type(kernel_))));
        switch (space_of(origin)) {
          case MemoryKind::Space::Texture: return fmt::format("pc::Texture<{}>", shape);
          case MemoryKind::Space::Surface:
            return fmt::format("pc::Surface<{}, {}>", shape, kernel_[origin].rank);
          default: return fmt::format("pc::Array<{}>", shape);
        }
      },
      [](ir::Handle handle) { return std::string(handle == ir::Handle::List ? "pc::List*" : "pc::Boxed"); });
}

std::string CExpressions::type(ir::VariableId variable) const {
  const std::string plain = type(kernel_[variable].type);
  return kernel_[variable].owns ? "pc::Held<" + plain + ">" : plain;
}

std::string CExpressions::arguments(const std::vector<ir::ExprPtr>& operands) {
  std::string text;
  for (const ir::ExprPtr& argument : operands) {
    text += text.empty() ? "" : ", ";
    text += std::holds_alternative<ir::ArrayType>(argument->type)
                ? operand(*argument, Precedence::Primary) + ".data"
                : expr(*argument);
  }
  return text;
}

bool CExpressions::widens_subscripts() const {
  return processor_ == Processor::SerialCpu && ir::index_type(kernel_) == Primitive::I32;
}

std::string CExpressions::element(const ir::Expr& array, const ir::Expr& index) {
  const std::string outer = operand(array, Precedence::Primary);
  const bool is_narrowed =
      widens_subscripts() && index.is(Op::Convert) && index.operands[0]->type == ir::Type{Primitive::I64};
  return fmt::format("{}[{}]", outer, expr(is_narrowed ? *index.operands[0] : index));
}

std::string CExpressions::stored(const ir::Expr& value, Storage storage) {
  const std::string target = storage_type(storage);
  return target == type(value.type) ? expr(value) : fmt::format("{}({})", target, expr(value));
}

std::string CExpressions::loaded(const std::string& element, Storage storage) const {
  const std::string target = type(ir::loaded_type(storage));
  return target == storage_type(storage) ? element : fmt::format("{}({})", target, element);
}

CExpressions::Spelling CExpressions::constant(Primitive type, Number value) {
  if (type == Primitive::Bool) return {value.is_true() ? "true" : "false"};
  const Precedence precedence = std::signbit(value.as_double()) ? Precedence::Unary : Precedence::Primary;
  if (ir::is_fraction(type)) {
    const bool is_float = type == Primitive::F32;
    const double fraction = value.as_double();
    if (!std::isfinite(fraction)) {
      const std::string wide =
          fmt::format("pc::bit_cast<double>({:#x}ULL)", std::bit_cast<std::uint64_t>(fraction));
      return {is_float ? "float(" + wide + ")" : wide};
    }
    std::string text =
        is_float ? fmt::format("{}", static_cast<float>(fraction)) : fmt::format("{}", fraction);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return {is_float ? text + "f" : text, precedence};
  }
  const Int128 whole = value.as_integer();
  if (type == Primitive::I128) {
    return {"pc::i128(" + constant(ir::type_for(ir::Range::just(whole)), value).text + ")"};
  }
  const char* suffix = type == Primitive::I32 ? "" : type == Primitive::I64 ? "LL" : "ULL";
  // C has no literal for the least integer, only a negation of one that is too big.
  if (whole < 0 && whole == ir::range_of(type).least) {
    return {fmt::format("({}{} - 1)", to_exact_string(Number::integer(whole + 1)), suffix)};
  }
  return {to_exact_string(value) + suffix, precedence};
}

std::string CExpressions::operand(const ir::Expr& expr, Precedence at_least) {
  const Spelling spelling = spell(expr);
  return spelling.precedence >= at_least ? spelling.text : "(" + spelling.text + ")";
}

CExpressions::Spelling CExpressions::infix(const ir::Expr& expr, std::string_view sign,
                                           Precedence precedence) {
  // `0 < n` reads better as `n > 0`.
  const bool is_order = precedence == Precedence::Comparison && (sign[0] == '<' || sign[0] == '>');
  if (is_order && expr.operands[0]->as<ir::Constant>()) {
    return {fmt::format("{} {}{} {}", operand(*expr.operands[1], Precedence::Sum), sign[0] == '<' ? '>' : '<',
                        sign.substr(1), operand(*expr.operands[0], Precedence::Sum)),
            precedence};
  }
  // Around these, C's own precedence misleads.
  const bool is_obscure = precedence == Precedence::Bitwise || precedence == Precedence::Shift;
  const Precedence tighter =
      is_obscure ? Precedence::Unary : static_cast<Precedence>(ir::index_of(precedence) + 1);
  const std::string left = operand(*expr.operands[0], is_obscure ? tighter : precedence);
  return {fmt::format("{} {} {}", left, sign, operand(*expr.operands[1], tighter)), precedence};
}

CExpressions::Spelling CExpressions::call(std::string_view function, const ir::Expr& expr) {
  return {fmt::format("{}({})", function, arguments(expr.operands))};
}

CExpressions::Spelling CExpressions::sample(const ir::Expr& expr) {
  const ir::ArrayId texture = expr.operands[0]->as<ir::WholeArray>()->array;
  const MemoryKind& kind = kernel_[texture].memory;
  return {fmt::format("pc::sample<{}, {}>({}, {})", kind.is_linear, kind.wraps, name(texture),
                      arguments({expr.operands.begin() + 1, expr.operands.end()}))};
}

bool CExpressions::is_widened_float(const ir::Expr& expr) const {
  if (const auto* named = expr.as<ir::Read>()) return widened_floats_.contains(named->variable);
  return expr.is(Op::Convert) && expr.operands[0]->type == ir::Type{Primitive::F32};
}

void CExpressions::note_value(ir::VariableId variable, const ir::Expr& value) {
  if (is_widened_float(value)) widened_floats_.insert(variable);
}

// Fusing changes nothing if the product is exact, as one of floats is in a double.
bool CExpressions::may_fuse(const ir::Expr& product) const {
  return !ir::is_fraction(product.type) || kernel_.allows_contraction ||
         (is_widened_float(*product.operands[0]) && is_widened_float(*product.operands[1]));
}

std::string CExpressions::function_for(const Builtin& builtin, Primitive type) {
  return fmt::format("::{}{}", builtin.c_name, type == Primitive::F32 ? "f" : "");
}

CExpressions::Spelling CExpressions::multiply(const ir::Expr& expr) {
  return may_fuse(expr) ? infix(expr, "*", Precedence::Product) : call("pc::mul", expr);
}

// A compiler turns division by a power of two into a product, which it could then fuse.
CExpressions::Spelling CExpressions::divide(const ir::Expr& expr) {
  const auto* divisor = expr.operands[1]->as<ir::Constant>();
  int exponent = 0;
  constexpr int safe_exponent = 100;
  if (!divisor || std::fabs(std::frexp(divisor->value.as_double(), &exponent)) != 0.5 ||
      std::abs(exponent) > safe_exponent) {
    return infix(expr, "/", Precedence::Product);
  }
  const ir::ExprPtr reciprocal =
      ir::constant(expr.primitive(), Number::fraction(1 / divisor->value.as_double()));
  return multiply(*ir::apply(Op::Multiply, {expr.operands[0], reciprocal}));
}

CExpressions::Spelling CExpressions::negation(const ir::Expr& truth) {
  if (truth.is(Op::Equal)) return infix(truth, "!=", Precedence::Comparison);
  if (truth.is(Op::NotEqual)) return infix(truth, "==", Precedence::Comparison);
  const bool is_upper_bound = truth.is(Op::InBounds) && truth.operands[0]->range.least >= 0;
  if (is_upper_bound || (truth.is(Op::Less) && ir::is_integer(truth.operands[0]->type))) {
    return infix(truth, ">=", Precedence::Comparison);
  }
  if (truth.is(Op::LessEqual) && ir::is_integer(truth.operands[0]->type)) {
    return infix(truth, ">", Precedence::Comparison);
  }
  return {"!" + operand(truth, Precedence::Primary), Precedence::Unary};
}

CExpressions::Spelling CExpressions::operation(const ir::Expr& expr, Op op) {
  const ir::Expr& first = *expr.operands.front();
  const ir::Expr& last = *expr.operands.back();
  const bool divides_plainly = !last.range.contains(-1) && first.type != ir::Type{Primitive::I128};
  const bool shifts_plainly =
      last.range.within({0, 63}) && (op == Op::ShiftRight || first.type != ir::Type{Primitive::I64});
  switch (op) {
    case Op::Add: return infix(expr, "+", Precedence::Sum);
    case Op::Subtract: return infix(expr, "-", Precedence::Sum);
    case Op::Multiply: return multiply(expr);
    case Op::Divide: return divide(expr);
    case Op::Negate: return {"-" + operand(first, Precedence::Primary), Precedence::Unary};
    case Op::BitAnd: return infix(expr, "&", Precedence::Bitwise);
    case Op::BitOr: return infix(expr, "|", Precedence::Bitwise);
    case Op::BitXor: return infix(expr, "^", Precedence::Bitwise);
    case Op::Less: return infix(expr, "<", Precedence::Comparison);
    case Op::LessEqual: return infix(expr, "<=", Precedence::Comparison);
    case Op::Equal: return infix(expr, "==", Precedence::Comparison);
    case Op::NotEqual: return infix(expr, "!=", Precedence::Comparison);
    case Op::Not: return negation(first);
    case Op::And: return infix(expr, "&&", Precedence::And);
    case Op::Or: return infix(expr, "||", Precedence::Or);
    case Op::Row: return {element(first, last)};
    case Op::Load: return {loaded(element(first, last), first.array_type().storage)};
    case Op::Select: {
      const std::string test = operand(first, Precedence::Or);
      const std::string if_true = operand(*expr.operands[1], Precedence::Or);
      return {fmt::format("{} ? {} : {}", test, if_true, this->expr(last)), Precedence::Choice};
    }
    case Op::Convert: {
      const bool is_plain_cast =
          ir::is_fraction(expr.type) ? first.type != ir::Type{Primitive::I128} : !ir::is_fraction(first.type);
      return call(is_plain_cast ? type(expr.type) : "pc::convert<" + type(expr.type) + ">", expr);
    }
    default: break;
  }
  if (op == Op::InBounds && first.range.least >= 0) return infix(expr, "<", Precedence::Comparison);
  if (op == Op::Quotient && divides_plainly) return infix(expr, "/", Precedence::Product);
  if (op == Op::Remainder && divides_plainly) return infix(expr, "%", Precedence::Product);
  if (op == Op::ShiftLeft && shifts_plainly) return infix(expr, "<<", Precedence::Shift);
  if (op == Op::ShiftRight && shifts_plainly) return infix(expr, ">>", Precedence::Shift);
  return call(fmt::format("pc::{}", ir::info(op).name), expr);
}

CExpressions::Spelling CExpressions::spell(const ir::Expr& expr) {
  for (const Shortcut& shortcut : shortcuts_) {
    if (const std::optional<std::string> text = shortcut(expr)) return {*text};
  }
  if (expr.is(ir::Intrinsic::Sample)) return sample(expr);
  if (expr.is(ir::Intrinsic::BoxArray) && !expr.operands[0]->as<ir::WholeArray>())
    return {fmt::format("pc::box_row({})", operand(*expr.operands[0], Precedence::Primary))};
  return match(
      expr.node, [&](Op op) { return operation(expr, op); },
      [&](const ir::Constant& known) { return constant(expr.primitive(), known.value); },
      [&](const ir::Read& read) {
        return Spelling{name(read.variable) + (kernel_[read.variable].owns ? ".get()" : "")};
      },
      [&](ir::Intrinsic intrinsic) { return call(fmt::format("pc::{}", ir::info(intrinsic).name), expr); },
      [&](const ir::WholeArray& whole) { return Spelling{name(whole.array)}; },
      [&](const ir::CallBuiltin& called) {
        return call(function_for(*called.builtin, expr.primitive()), expr);
      },
      [&](const ir::Extent& extent) {
        const std::string text =
            fmt::format("{}.extent[{}]", operand(*expr.operands[0], Precedence::Primary), extent.axis);
        return Spelling{widens_subscripts() ? "int(" + text + ")" : text};
      },
      [](const ir::Assumed&) -> Spelling {
        fail(Code::Internal, "internal error: an assumption reached an emitter");
      });
}

}  // namespace percuda::emit
