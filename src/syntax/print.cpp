#include "src/syntax/print.hpp"

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "src/syntax/spellings.hpp"

namespace percuda::ast {
namespace {

std::string quote_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter == '\n' ? "\\n" : code < ' ' ? fmt::format("\\x{:02X}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

class TreePrinter {
 public:
  template <class Item>
  static std::string text_of(const Item& item) {
    TreePrinter printer;
    printer.add(item);
    return std::move(printer.text_);
  }

 private:
  // A blank goes before each word, except at the start of a line or a form.
  void add(std::string_view word) {
    if (word.empty()) return;
    if (!text_.empty() && text_.back() != '(' && text_.back() != ' ' && text_.back() != '\n') text_ += ' ';
    text_ += word;
  }
  void add(const char* word) { add(std::string_view(word)); }
  void add(const std::string& word) { add(std::string_view(word)); }

  void start_line() { text_ += '\n' + std::string(2 * depth_, ' '); }

  template <class... Parts>
  void form(const Parts&... parts) {
    add("(");
    (add(parts), ...);
    text_ += ')';
  }

  template <class Item>
  void add(const std::vector<Item>& items) {
    for (const Item& item : items) add(item);
  }

  template <class Item>
  void add(const std::optional<Item>& item) {
    if (item) add(*item);
  }

  // An optional part, under its name.
  template <class Part>
  void add_named(std::string_view name, const Part& part) {
    if (part) form(name, *part);
  }

  void add(const ExprPtr& expr) {
    if (expr) add(*expr);
  }
  void add(const Expr& expr) {
    std::visit([this](const auto& node) { this->add_node(node); }, expr.node);
  }

  void add(const Block& block) {
    add("{");
    ++depth_;
    for (const Stmt& statement : block.statements) {
      start_line();
      if (!statement.label.empty()) add(statement.label + ':');
      std::visit([this](const auto& node) { this->add_node(node); }, statement.node);
    }
    --depth_;
    if (!block.statements.empty()) start_line();
    text_ += '}';
  }

  void add(const Parameter& parameter) {
    if (parameter.default_value) return form("=", parameter.name, parameter.default_value);
    add(parameter.name);
  }
  void add(const Attribute& attribute) { form(':' + attribute.name, attribute.arguments); }

  void add(const Sub& sub) {
    add("(sub");
    add(sub.name);
    if (sub.prototype) form("prototype", quote_text(*sub.prototype));
    add(sub.attributes);
    add_named("signature", sub.signature);
    if (sub.unparsed) {
      add_node(Unparsed{*sub.unparsed});
    } else {
      add(sub.body);
    }
    text_ += ')';
  }

  void add(const std::variant<std::string, ExprPtr>& part) {
    if (const auto* text = std::get_if<std::string>(&part)) return add(quote_text(*text));
    add(std::get<ExprPtr>(part));
  }

  // A fraction always shows that it is one.
  void add_node(const NumberLiteral& node) {
    const std::string text = to_exact_string(node.value);
    const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
    add(looks_whole && !node.value.is_integer() ? text + ".0" : text);
  }
  void add_node(const StringLiteral& node) {
    if (node.parts.size() == 1 && std::holds_alternative<std::string>(node.parts[0])) return add(node.parts);
    form("string", node.parts);
  }
  void add_node(const Variable& node) { add(node.name); }
  void add_node(const Declaration& node) {
    form(std::string(spelling(node.declarator)) + (node.parenthesised ? "-list" : ""), node.targets);
    if (node.shared) form(":Shared", node.shared);
  }
  void add_node(const List& node) { form("list", node.items); }
  void add_node(const ArrayDeref& node) { form("array", node.reference); }
  void add_node(const Element& node) { form("element", node.array, node.index); }
  void add_node(const LastIndex& node) { form("last-index", node.array); }
  void add_node(const Slice& node) { form("slice", node.array, node.indices); }
  void add_node(const HashDeref& node) { form("hash", node.reference); }
  void add_node(const HashElement& node) { form("hash-element", node.hash, node.key); }
  void add_node(const HashSlice& node) { form("hash-slice", node.hash, node.keys); }
  void add_node(const AnonymousHash& node) { form("new-hash", node.items); }
  void add_node(const SubReference& node) { form("sub-reference", node.name); }
  void add_node(const CountCharacters& node) { form("count", quote_text(node.members), node.target); }
  void add_node(const Transliterate& node) {
    form(std::string("tr") + (node.squeezes ? "s" : "") + (node.gives_copy ? "r" : ""),
         quote_text(node.members), quote_text(node.replacements), node.target);
  }
  void add_node(const AnonymousArray& node) { form("new-array", node.items); }
  void add_node(const AnonymousSub& node) { add(*node.sub); }
  void add_node(const Unary& node) {
    const bool is_postfix = node.op == UnaryOp::PostIncrement || node.op == UnaryOp::PostDecrement;
    form(fmt::format("{}{}", is_postfix ? "post" : "", spelling(node.op)), node.operand);
  }
  void add_node(const Binary& node) { form(spelling(node.op), node.left, node.right); }
  void add_node(const Chain& node) {
    add("(chain");
    add(node.operands[0]);
    for (std::size_t at = 0; at < node.ops.size(); ++at) {
      add(spelling(node.ops[at]));
      add(node.operands[at + 1]);
    }
    text_ += ')';
  }
  void add_node(const Ternary& node) { form("?:", node.condition, node.if_true, node.if_false); }
  void add_node(const Assignment& node) {
    form(std::string(node.op ? spelling(*node.op) : "") + '=', node.target, node.value);
  }
  void add_node(const Call& node) {
    form("call", (node.ampersand ? "&" : "") + node.name, node.handle, node.shares_arguments ? "sharing" : "",
         node.block, node.arguments);
  }
  void add_node(const CodeCall& node) {
    form("call-code", node.code, node.shares_arguments ? "sharing" : "", node.arguments);
  }
  void add_node(const Do& node) { form("do", node.block); }
  void add_node(const Eval& node) { form("eval", node.block); }
  void add_node(const ScalarDeref& node) { form("scalar", node.reference); }
  void add_node(const Return& node) { form("return", node.value); }
  void add_node(const LoopControl& node) { form(spelling(node.jump), node.label); }
  void add_node(const Unsupported& node) { form("unsupported", quote_text(node.construct)); }

  void open_statement(std::string_view keyword, bool is_modifier) {
    add(fmt::format("({}{}", keyword, is_modifier ? "-modifier" : ""));
  }

  void add_node(const ExprStmt& node) { add(node.expr); }
  void add_node(const If& node) {
    open_statement(node.negated ? "unless" : "if", node.is_modifier);
    add(node.condition);
    add(node.then);
    add_named("else", node.otherwise);
    text_ += ')';
  }
  void add_node(const While& node) {
    open_statement(node.negated ? "until" : "while", node.is_modifier);
    add_named("first", node.initialiser);
    add(node.condition);
    add_named("step", node.step);
    add(node.body);
    add_named("continue", node.continuation);
    text_ += ')';
  }
  void add_node(const Foreach& node) {
    open_statement("foreach", node.is_modifier);
    add(node.variable);
    add(node.list);
    add(node.body);
    add_named("continue", node.continuation);
    text_ += ')';
  }
  void add_node(const BareBlock& node) { add(node.block); }
  void add_node(const Try& node) { form("try", node.body, node.variable, node.handler); }
  void add_node(const Use& node) {
    form(node.enables ? "use" : "no", node.module, node.version, node.braced ? "braced" : "", node.imports);
  }
  void add_node(const Package& node) { form("package", node.name, node.block); }
  void add_node(const SubDefinition& node) { add(*node.sub); }
  void add_node(const Unparsed& node) { form("unparsed", quote_text(node.reason.message)); }

  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string to_string(const Expr& expr) { return TreePrinter::text_of(expr); }
std::string to_string(const Block& block) { return TreePrinter::text_of(block); }
std::string to_string(const Sub& sub) { return TreePrinter::text_of(sub); }

}  // namespace percuda::ast
