#include "src/syntax/spellings.hpp"

#include <array>
#include <cstddef>
#include <utility>

namespace percuda::ast {
namespace {

template <class Value>
using Spelt = std::pair<std::string_view, Value>;

// The first spelling of a value is the one that is printed, and the first value of a spelling the one that is
// found.
constexpr auto binary_ops = std::to_array<Spelt<BinaryOp>>({
    {"+", BinaryOp::Add},           {"-", BinaryOp::Subtract},
    {"*", BinaryOp::Multiply},      {"/", BinaryOp::Divide},
    {"%", BinaryOp::Modulo},        {"**", BinaryOp::Power},
    {"x", BinaryOp::Repeat},        {".", BinaryOp::Concatenate},
    {"<<", BinaryOp::ShiftLeft},    {">>", BinaryOp::ShiftRight},
    {"&", BinaryOp::BitAnd},        {"|", BinaryOp::BitOr},
    {"^", BinaryOp::BitXor},        {"<", BinaryOp::Less},
    {"<=", BinaryOp::LessEqual},    {">", BinaryOp::Greater},
    {">=", BinaryOp::GreaterEqual}, {"==", BinaryOp::Equal},
    {"!=", BinaryOp::NotEqual},     {"<=>", BinaryOp::Compare},
    {"lt", BinaryOp::TextLess},     {"le", BinaryOp::TextLessEqual},
    {"gt", BinaryOp::TextGreater},  {"ge", BinaryOp::TextGreaterEqual},
    {"eq", BinaryOp::TextEqual},    {"ne", BinaryOp::TextNotEqual},
    {"cmp", BinaryOp::TextCompare}, {"&&", BinaryOp::And},
    {"||", BinaryOp::Or},           {"//", BinaryOp::DefinedOr},
    {"xor", BinaryOp::Xor},         {"..", BinaryOp::Range},
    {"and", BinaryOp::And},         {"or", BinaryOp::Or},
    {"...", BinaryOp::Range},       {"^^", BinaryOp::Xor},
});

constexpr auto unary_ops = std::to_array<Spelt<UnaryOp>>({
    {"-", UnaryOp::Negate},
    {"!", UnaryOp::Not},
    {"~", UnaryOp::Complement},
    {"\\", UnaryOp::Reference},
    {"++", UnaryOp::PreIncrement},
    {"--", UnaryOp::PreDecrement},
    {"++", UnaryOp::PostIncrement},
    {"--", UnaryOp::PostDecrement},
});

constexpr auto declarators = std::to_array<Spelt<Declarator>>({{"my", Declarator::My},
                                                               {"our", Declarator::Our},
                                                               {"state", Declarator::State},
                                                               {"local", Declarator::Local}});

constexpr auto loop_jumps = std::to_array<Spelt<LoopJump>>(
    {{"next", LoopJump::Next}, {"last", LoopJump::Last}, {"redo", LoopJump::Redo}});

template <class Value, std::size_t Size>
std::string_view text_in(const std::array<Spelt<Value>, Size>& table, Value wanted) {
  for (const auto& [text, value] : table) {
    if (value == wanted) return text;
  }
  return {};
}

template <class Value, std::size_t Size>
std::optional<Value> value_in(const std::array<Spelt<Value>, Size>& table, std::string_view wanted) {
  for (const auto& [text, value] : table) {
    if (text == wanted) return value;
  }
  return std::nullopt;
}

}  // namespace

std::string_view spelling(BinaryOp op) { return text_in(binary_ops, op); }
std::string_view spelling(UnaryOp op) { return text_in(unary_ops, op); }
std::string_view spelling(Declarator declarator) { return text_in(declarators, declarator); }
std::string_view spelling(LoopJump jump) { return text_in(loop_jumps, jump); }

bool is_increment(UnaryOp op) {
  using enum UnaryOp;
  return op == PreIncrement || op == PreDecrement || op == PostIncrement || op == PostDecrement;
}

std::optional<BinaryOp> find_binary_op(std::string_view text) { return value_in(binary_ops, text); }
std::optional<UnaryOp> find_prefix_op(std::string_view text) { return value_in(unary_ops, text); }
std::optional<Declarator> find_declarator(std::string_view text) { return value_in(declarators, text); }
std::optional<LoopJump> find_loop_jump(std::string_view text) { return value_in(loop_jumps, text); }

}  // namespace percuda::ast
