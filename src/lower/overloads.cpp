#include "src/lower/overloads.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/syntax/spellings.hpp"

namespace percuda::core {
namespace {

using ast::BinaryOp;

// Each method's own operators have arms too, which multiplies the code.
constexpr std::size_t deepest_operator = 2;

// An assignment operator puts a default around its left side, which a method does not get.
ExprPtr as_written(const ExprPtr& operand, bool assigns) {
  return assigns && (operand->is(Operator::OrZero) || operand->is(Form::DefinedOr)) ? operand->operands[0]
                                                                                    : operand;
}

// The operator that perl derives a comparison from, and the one that then compares that with zero.
std::optional<std::pair<std::string, BinaryOp>> derivation_of(BinaryOp op) {
  if (op >= BinaryOp::Less && op <= BinaryOp::NotEqual) return std::pair("<=>", op);
  if (op < BinaryOp::TextLess || op > BinaryOp::TextNotEqual) return std::nullopt;
  const int place = static_cast<int>(op) - static_cast<int>(BinaryOp::TextLess);
  return std::pair("cmp", static_cast<BinaryOp>(static_cast<int>(BinaryOp::Less) + place));
}

bool is_always_true(const ast::Sub& sub) {
  const ast::Expr* only = sole_expression(sub.body);
  if (only && only->as<ast::Return>()) only = only->as<ast::Return>()->value.get();
  return only && only->as<ast::NumberLiteral>() && only->as<ast::NumberLiteral>()->value.is_true();
}

}  // namespace

Overloads::Overloads(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      results_(all.results),
      expressions_(all.expressions),
      subs_(all.subs),
      objects_(all.objects) {}

bool Overloads::is_overloaded(const std::string& package) const {
  return std::ranges::count(kernel_.overloaded_classes, package, &OverloadedClass::name) > 0;
}

void Overloads::add_class(const std::string& package, Span span) {
  if (is_overloaded(package)) return;
  builder_.key(span, class_key);
  builder_.literal(span, package);
  const auto has = [&](const char* name) { return objects_.has_method(package, name, span); };
  const std::optional<NamedSub> truth = objects_.method_of(package, "(bool", span);
  const bool has_own_truth =
      has("(bool") ? !truth || !is_always_true(*truth->sub) : has("(\"\"") || has("(0+");
  kernel_.overloaded_classes.push_back({package, has_own_truth || has("(!")});
}

void Overloads::name_objects(Pieces& arguments) {
  for (Piece& piece : arguments) {
    if (piece.kind == Piece::Kind::Value && piece.parts[0]->is_part() && may_apply_to(piece.parts[0]))
      piece.parts[0] = builder_.stand_in(piece.parts[0]);
  }
}

bool Overloads::may_apply_to(const ExprPtr& operand) const {
  return !kernel_.overloaded_classes.empty() && running_.size() < deepest_operator &&
         builder_.may_be_object(*operand);
}

std::optional<Overloads::Call> Overloads::method_for(const std::string& package, const std::string& name,
                                                     Span span) {
  const std::optional<NamedSub> sub = objects_.method_of(package, "(" + name, span);
  if (!sub || std::ranges::count(running_, sub->sub) > 0 || !can_take(*sub->sub, as_pieces(Values(3))))
    return std::nullopt;
  return [this, method = *sub, span](Values arguments) {
    for (ExprPtr& argument : arguments) argument = builder_.copy(argument);
    std::vector<const ast::Sub*> deeper = running_;
    deeper.push_back(method.sub);
    const Restore inside(running_, std::move(deeper));
    return expressions_.last_of(subs_.run_in_arm(method, as_pieces(arguments), span, Context::Scalar), span);
  };
}

// Before a method such as `+=` changes an object, perl copies it if it has other names. This always does.
std::optional<Overloads::Call> Overloads::binary_method(const std::string& package, BinaryOp op, bool assigns,
                                                        Span span) {
  const std::string name(ast::spelling(op));
  if (assigns && objects_.has_method(package, "(" + name + "=", span)) {
    const std::optional<Call> change = method_for(package, name + "=", span);
    const std::optional<Call> copy = method_for(package, "=", span);
    if (!change || !copy) return std::nullopt;
    return [change = *change, copy = *copy, span](const Values& arguments) {
      return change({copy({arguments[0], make_undef(span), make_false(span)}), arguments[1], arguments[2]});
    };
  }
  const auto derivation = derivation_of(op);
  if (!derivation || objects_.has_method(package, "(" + name, span)) return method_for(package, name, span);
  const std::optional<Call> order = method_for(package, derivation->first, span);
  if (!order) return std::nullopt;
  return [this, order = *order, test = derivation->second, span](const Values& arguments) {
    return expressions_.plain_binary(test, span, {order(arguments), make_integer(span, 0)});
  };
}

std::optional<Overloads::Call> Overloads::unary_method(const std::string& package, const std::string& name,
                                                       Span span) {
  if (name == "bool") {
    const auto has = [&](const std::string& other) {
      return objects_.has_method(package, "(" + other, span);
    };
    return has("!") ? std::nullopt : method_for(package, has(name) ? name : has("0+") ? "0+" : "\"\"", span);
  }
  if (name != "neg" || objects_.has_method(package, "(neg", span)) return method_for(package, name, span);
  const std::optional<Call> subtract = method_for(package, "-", span);
  if (!subtract) return std::nullopt;
  return [subtract = *subtract, span](const Values& arguments) {
    return subtract({arguments[0], make_integer(span, 0), make_integer(span, 1)});
  };
}

Arm Overloads::arm_for(const std::string& package, const ExprPtr& object, Call call, Values arguments) {
  return {
      objects_.is_among(make(object->span, TextOp::ClassOfOperand, {object}), {package}),
      [call = std::move(call), arguments = std::move(arguments)] { return as_pieces({call(arguments)}); }};
}

ExprPtr Overloads::choose(std::vector<Arm> arms, const std::function<ExprPtr()>& plain, Span span) {
  if (arms.empty()) return plain();
  arms.push_back({nullptr, [&] { return as_pieces({plain()}); }});
  return results_.first_of(arms, {}, Context::Scalar, span).front().parts[0];
}

ExprPtr Overloads::binary(BinaryOp op, Values operands, bool assigns, Span span, const Plain& plain) {
  std::vector<Arm> arms;
  const Values written{as_written(operands[0], assigns), operands[1]};
  for (const std::size_t side : {0, 1}) {
    const bool is_target = assigns && side == 0;
    const ExprPtr swapped = is_target   ? make_undef(span)
                            : side == 0 ? make_false(span)
                                        : make_integer(span, 1);
    for (const OverloadedClass& overloaded :
         may_apply_to(written[side]) ? kernel_.overloaded_classes : std::vector<OverloadedClass>{}) {
      if (std::optional<Call> call = binary_method(overloaded.name, op, is_target, span))
        arms.push_back(arm_for(overloaded.name, operands[side], std::move(*call),
                               {written[side], written[1 - side], swapped}));
    }
  }
  return choose(
      std::move(arms), [&] { return plain(operands); }, span);
}

ExprPtr Overloads::unary(const std::string& name, Values operands, Span span, const Plain& plain) {
  std::vector<Arm> arms;
  const bool applies = operands.size() == 1 && may_apply_to(operands[0]);
  for (const OverloadedClass& overloaded :
       applies ? kernel_.overloaded_classes : std::vector<OverloadedClass>{}) {
    // In a string, `.` comes before `""`.
    if (name == "\"\"" && objects_.has_method(overloaded.name, "(.", span)) continue;
    if (std::optional<Call> call = unary_method(overloaded.name, name, span))
      arms.push_back(arm_for(overloaded.name, operands[0], std::move(*call),
                             {operands[0], make_undef(span), make_false(span)}));
  }
  return choose(
      std::move(arms), [&] { return plain(operands); }, span);
}

ExprPtr Overloads::as_text(const ExprPtr& value) {
  return unary("\"\"", {value}, value->span, [](const Values& operands) { return operands[0]; });
}

bool Overloads::may_decide_truth() const {
  return std::ranges::any_of(kernel_.overloaded_classes, &OverloadedClass::has_own_truth);
}

ExprPtr Overloads::as_truth(const ExprPtr& value) {
  const ExprPtr defined = make(value->span, Form::DefinedOr, {value, make_integer(value->span, 0)});
  return unary("bool", {defined}, value->span, [](const Values& operands) { return operands[0]; });
}

}  // namespace percuda::core
