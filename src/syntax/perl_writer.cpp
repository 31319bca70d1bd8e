#include "src/syntax/perl_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "src/support/overloaded.hpp"
#include "src/syntax/listing.hpp"
#include "src/syntax/spellings.hpp"

namespace percuda::syntax {
namespace {

// How tightly an operator binds.
enum Binding {
  Any,
  Item,
  Assign,
  Choice,
  Range,
  Or,
  And,
  BitOr,
  BitAnd,
  Equality,
  Order,
  Shift,
  Sum,
  Product,
  Match,
  Prefix,
  Power,
  Term
};

Binding binding_of(ast::BinaryOp op) {
  using B = ast::BinaryOp;
  switch (op) {
    case B::Power: return Power;
    case B::Multiply:
    case B::Divide:
    case B::Modulo:
    case B::Repeat: return Product;
    case B::Add:
    case B::Subtract:
    case B::Concatenate: return Sum;
    case B::ShiftLeft:
    case B::ShiftRight: return Shift;
    case B::Equal:
    case B::NotEqual:
    case B::Compare:
    case B::TextEqual:
    case B::TextNotEqual:
    case B::TextCompare: return Equality;
    case B::BitAnd: return BitAnd;
    case B::BitOr:
    case B::BitXor: return BitOr;
    case B::And: return And;
    case B::Or:
    case B::DefinedOr: return Or;
    case B::Xor: return Any;
    case B::Range: return Range;
    default: return Order;
  }
}

Binding binding_of(const ast::Expr& expr) {
  return match(
      expr.node, [](const ast::Binary& binary) { return binding_of(binary.op); },
      [](const ast::Unary& unary) { return ast::is_increment(unary.op) ? Term : Prefix; },
      [](const ast::Chain& chain) { return binding_of(chain.ops[0]); },
      [](const ast::Ternary&) { return Choice; }, [](const ast::Assignment&) { return Assign; },
      [](const ast::Return&) { return Item; }, [](const ast::CountCharacters&) { return Match; },
      [](const ast::Transliterate&) { return Match; }, [](const auto&) { return Term; });
}

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::string_view("\"\\$@").find(byte) != std::string_view::npos) text += '\\';
    text += byte == '\n'               ? "\\n"
            : code < ' ' || code > '~' ? fmt::format("\\x{:02X}", code)
                                       : std::string(1, byte);
  }
  return text;
}

// Text that knows its line, and the spans in it.
class Page {
 public:
  explicit Page(int first_line) : line_(first_line) {}

  int line() const { return line_; }
  void put(std::string_view text) {
    flush(line_);
    written.text += text;
  }

  // A closing brace gets a line of its own if the next statement leaves one free.
  void put_later(std::string text) { pending_.emplace_back(depth, std::move(text)); }

  // Lines never go back.
  void move_to(int line) {
    flush(line - 1);
    if (line > line_) return start_line(line, depth);
    written.text += ' ';
  }

  template <class Write>
  void spanning(const Span& span, const Write& write) {
    flush(line_);
    const auto begin = static_cast<std::uint32_t>(written.text.size());
    write();
    written.spans.push_back(const_cast<Span*>(&span));
    *written.spans.back() = {nullptr, begin, static_cast<std::uint32_t>(written.text.size())};
  }

  WrittenPerl written;
  std::size_t depth = 0;

 private:
  void start_line(int line, std::size_t indent) {
    written.text.append(line - std::exchange(line_, line), '\n').append(4 * indent, ' ');
  }

  void flush(int last_free_line) {
    for (const auto& [indent, text] : std::exchange(pending_, {})) {
      line_ < last_free_line ? start_line(line_ + 1, indent) : written.text.push_back(' ');
      written.text += text;
    }
  }

  int line_;
  std::vector<std::pair<std::size_t, std::string>> pending_;
};

class PerlWriter {
 public:
  explicit PerlWriter(int first_line) : page_(first_line) {}

  WrittenPerl write_all(const ast::Sub& sub) && {
    const int first_line = page_.line();
    add(sub);
    page_.line() > first_line ? page_.move_to(page_.line() + 2) : add("");
    return std::move(page_.written);
  }

 private:
  struct Operand {
    const ast::ExprPtr& expr;
    int least;  // One that binds less tightly gets parentheses.
  };

  template <class... Parts>
  void write(const Parts&... parts) {
    (add(parts), ...);
  }

  void add(std::string_view text) { page_.put(text); }
  void add(const ast::ExprPtr& expr) {
    if (expr)
      page_.spanning(expr->span,
                     [&] { std::visit([&](const auto& node) { this->add_node(node); }, expr->node); });
  }
  void add(const Operand& operand) {
    binding_of(*operand.expr) < operand.least ? write("(", operand.expr, ")") : add(operand.expr);
  }
  void add(const std::vector<ast::ExprPtr>& items) {
    for (const ast::ExprPtr& item : items) write(&item == items.data() ? "" : ", ", Operand{item, Item});
  }

  // A list here needs no parentheses of its own.
  void add_bare(const ast::ExprPtr& expr) {
    const auto* list = expr->as<ast::List>();
    list ? page_.spanning(expr->span, [&] { add(list->items); }) : add(expr);
  }

  void add(const ast::Block& block, std::string closing = "}") {
    page_.spanning(block.span, [&] {
      add("{");
      ++page_.depth;
      for (const ast::Stmt& stmt : block.statements) {
        if (stmt.span == unwritten) {
          const_cast<Span&>(stmt.span) = {};
          continue;
        }
        page_.move_to(static_cast<int>(stmt.span.begin));
        if (!stmt.label.empty()) write(stmt.label, ": ");
        add(stmt);
        if (needs_semicolon(stmt) && &stmt != &block.statements.back()) add(";");
      }
      --page_.depth;
    });
    if (!closing.empty()) page_.put_later(std::move(closing));
  }

  static bool needs_semicolon(const ast::Stmt& stmt) {
    return match(
        stmt.node, [](const ast::If& node) { return node.is_modifier; },
        [](const ast::While& node) { return node.is_modifier; },
        [](const ast::Foreach& node) { return node.is_modifier; },
        [&](const auto&) { return stmt.as<ast::ExprStmt>() != nullptr; });
  }

  void add(const ast::Stmt& stmt) {
    page_.spanning(stmt.span,
                   [&] { std::visit([&](const auto& node) { this->add_node(node); }, stmt.node); });
  }

  void add_before_modifier(const ast::Block& body) {
    page_.spanning(body.span, [&] {
      for (const ast::Stmt& stmt : body.statements) add(stmt);
    });
  }

  void add(const ast::Sub& sub) {
    page_.spanning(sub.span, [&] {
      add(sub.name.empty() ? "" : "sub ");
      page_.spanning(sub.name_span, [&] { add(sub.name.empty() ? "sub" : sub.name); });
      for (const ast::Attribute& attribute : sub.attributes)
        page_.spanning(attribute.span, [&] { write(" :", attribute.name); });
      if (sub.signature) add_signature(*sub.signature);
      write(" ", sub.body);
    });
  }

  void add_signature(const std::vector<ast::Parameter>& parameters) {
    add(" (");
    for (const ast::Parameter& parameter : parameters) {
      add(&parameter == parameters.data() ? "" : ", ");
      page_.spanning(parameter.span, [&] { add(parameter.name); });
      if (parameter.default_value) write(" = ", parameter.default_value);
    }
    add(")");
  }

  // What stands in front of a subscript. `sigil` is that of the whole expression.
  void add_subscripted(const ast::ExprPtr& whole, std::string_view sigil) {
    const auto* array = whole->as<ast::ArrayDeref>();
    const auto* hash = whole->as<ast::HashDeref>();
    const ast::ExprPtr reference = array ? array->reference : hash ? hash->reference : nullptr;
    if (const auto* variable = whole->as<ast::Variable>())
      return page_.spanning(whole->span, [&] { write(sigil, variable->name.substr(1)); });
    if (!reference) return add(Operand{whole, Term});
    page_.spanning(whole->span, [&] {
      sigil == "$" ? add(Operand{reference, Term}) : add_dereference(sigil, reference);
    });
    if (sigil == "$" && !reference->as<ast::Element>() && !reference->as<ast::HashElement>()) add("->");
  }

  void add_dereference(std::string_view sigil, const ast::ExprPtr& reference) {
    reference->as<ast::Variable>() ? write(sigil, reference) : write(sigil, "{", reference, "}");
  }

  void add_key(const ast::ExprPtr& key) {
    const auto* literal = key->as<ast::StringLiteral>();
    const auto* word =
        literal && literal->parts.size() == 1 ? std::get_if<std::string>(literal->parts.data()) : nullptr;
    const auto is_letter = [](char byte) {
      return byte == '_' || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
    };
    word && !word->empty() && std::ranges::all_of(*word, is_letter)
        ? page_.spanning(key->span, [&] { add(*word); })
        : add_bare(key);
  }

  void add_node(const ast::NumberLiteral& node) { add(to_exact_string(node.value)); }
  void add_node(const ast::StringLiteral& node) {
    add("\"");
    for (const auto& part : node.parts)
      match(
          part, [&](const std::string& text) { add(escaped(text)); },
          [&](const ast::ExprPtr& value) { add(value); });
    add("\"");
  }
  void add_node(const ast::Variable& node) { add(node.name); }
  void add_node(const ast::Declaration& node) {
    write(spelling(node.declarator), node.parenthesised ? " (" : " ", node.targets,
          node.parenthesised ? ")" : "");
    if (node.shared) page_.written.shared.emplace_back(const_cast<ast::Declaration*>(&node), page_.line());
  }
  void add_node(const ast::List& node) { write("(", node.items, ")"); }
  void add_node(const ast::ScalarDeref& node) { add_dereference("$", node.reference); }
  void add_node(const ast::ArrayDeref& node) { add_dereference("@", node.reference); }
  void add_node(const ast::HashDeref& node) { add_dereference("%", node.reference); }
  void add_node(const ast::LastIndex& node) { add_subscripted(node.array, "$#"); }
  void add_node(const ast::Element& node) {
    add_subscripted(node.array, "$");
    write("[", node.index, "]");
  }
  void add_node(const ast::Slice& node) {
    add_subscripted(node.array, "@");
    add("[");
    add_bare(node.indices);
    add("]");
  }
  void add_entries(const ast::ExprPtr& hash, std::string_view sigil, const ast::ExprPtr& keys) {
    add_subscripted(hash, sigil);
    add("{");
    add_key(keys);
    add("}");
  }
  void add_node(const ast::HashElement& node) { add_entries(node.hash, "$", node.key); }
  void add_node(const ast::HashSlice& node) { add_entries(node.hash, "@", node.keys); }
  void add_node(const ast::AnonymousHash& node) { write("{", node.items, "}"); }
  void add_node(const ast::AnonymousArray& node) { write("[", node.items, "]"); }
  void add_node(const ast::AnonymousSub& node) { write(*node.sub, ""); }
  void add_node(const ast::SubReference& node) { write("\\&", node.name); }
  void add_node(const ast::CountCharacters& node) {
    if (node.target) write(Operand{node.target, Prefix}, " =~ ");
    write("tr/", escaped(node.members), "//");
  }
  void add_node(const ast::Transliterate& node) {
    if (node.target) write(Operand{node.target, Prefix}, " =~ ");
    write("tr/", escaped(node.members), "/", escaped(node.replacements), "/",
          node.members.size() > node.replacements.size() ? "d" : "", node.squeezes ? "s" : "",
          node.gives_copy ? "r" : "");
  }
  void add_node(const ast::Unary& node) {
    const bool is_postfix = node.op == ast::UnaryOp::PostIncrement || node.op == ast::UnaryOp::PostDecrement;
    write(is_postfix ? "" : spelling(node.op), Operand{node.operand, Power},
          is_postfix ? spelling(node.op) : "");
  }
  void add_node(const ast::Binary& node) {
    const Binding own = binding_of(node.op);
    const bool groups_left = own != Power && own != Order && own != Equality;
    write(Operand{node.left, groups_left ? own : own + 1}, " ", spelling(node.op), " ",
          Operand{node.right, own + 1});
  }
  void add_node(const ast::Chain& node) {
    for (std::size_t at = 0; at < node.operands.size(); ++at) {
      if (at > 0) write(" ", spelling(node.ops[at - 1]), " ");
      add(Operand{node.operands[at], Shift});
    }
  }
  void add_node(const ast::Ternary& node) {
    write(Operand{node.condition, Range}, " ? ", Operand{node.if_true, Choice}, " : ",
          Operand{node.if_false, Choice});
  }
  void add_node(const ast::Assignment& node) {
    write(Operand{node.target, Range}, " ", node.op ? spelling(*node.op) : "", "= ",
          Operand{node.value, Assign});
  }
  // The parentheses are never left out, as lowering would then doubt how far the arguments go.
  void add_node(const ast::Call& node) {
    if (node.method())
      return write(Operand{node.arguments[0], Term}, node.name, "(",
                   std::vector(node.arguments.begin() + 1, node.arguments.end()), ")");
    if (!node.block && node.handle.empty() && node.arguments.empty() && !node.ampersand)
      return add(node.name);
    write(node.name, "(", node.handle, node.handle.empty() ? "" : " ");
    if (node.block) write(*node.block, " ");
    write(node.arguments, ")");
  }
  void add_node(const ast::CodeCall& node) { write(Operand{node.code, Term}, "->(", node.arguments, ")"); }
  void add_node(const ast::Do& node) { write("do ", node.block, ""); }
  void add_node(const ast::Eval& node) { write("eval ", node.block, ""); }
  void add_node(const ast::Return& node) { write(node.value ? "return " : "return", node.value); }
  void add_node(const ast::LoopControl& node) {
    write(spelling(node.jump), node.label.empty() ? "" : " ", node.label);
  }
  void add_node(const ast::Unsupported& node) {
    if (node.operands.empty()) return add("...");
    write(Operand{node.operands[0], Term}, "->", node.method, "(",
          std::vector(node.operands.begin() + 1, node.operands.end()), ")");
  }

  void add_node(const ast::ExprStmt& node) { add(node.expr); }
  void add_node(const ast::If& node) {
    const std::string_view word = node.negated ? "unless" : "if";
    if (node.is_modifier) {
      add_before_modifier(node.then);
      return write(" ", word, " ", node.condition);
    }
    write(word, " (", node.condition, ") ");
    const bool has_elsif =
        node.otherwise && node.otherwise->statements.size() == 1 && is_branch(node.otherwise->statements[0]);
    add(node.then, has_elsif || node.otherwise ? "" : "}");
    if (has_elsif) {
      page_.move_to(static_cast<int>(node.otherwise->statements[0].span.begin));
      add("} els");
      add_before_modifier(*node.otherwise);
    } else if (node.otherwise) {
      page_.move_to(line_before(*node.otherwise));
      write("} else ", *node.otherwise);
    }
  }
  static int line_before(const ast::Block& block) {
    const auto first =
        std::ranges::find_if(block.statements, [](const ast::Stmt& stmt) { return stmt.span != unwritten; });
    return first == block.statements.end() ? 0 : static_cast<int>(first->span.begin) - 1;
  }
  static bool is_branch(const ast::Stmt& stmt) {
    const auto* branch = stmt.as<ast::If>();
    return branch && !branch->is_modifier && !branch->negated;
  }

  void add_body(const ast::Block& body, const std::optional<ast::Block>& continuation) {
    add(body);
    if (continuation) write(" continue ", *continuation);
  }
  void add_node(const ast::While& node) {
    const std::string_view word = node.negated ? "until" : "while";
    if (node.is_modifier) {
      add_before_modifier(node.body);
      return write(" ", word, node.condition ? " " : " 1", node.condition);
    }
    if (node.initialiser || node.step || !node.condition) {
      write("for (", node.initialiser, node.negated ? "; not " : "; ", node.condition, "; ", node.step, ") ");
    } else {
      write(word, " (", node.condition, ") ");
    }
    add_body(node.body, node.continuation);
  }
  void add_node(const ast::Foreach& node) {
    if (node.is_modifier) add_before_modifier(node.body);
    write(node.is_modifier ? " for " : "for ", node.variable,
          node.variable      ? " ("
          : node.is_modifier ? ""
                             : "(");
    add_bare(node.list);
    if (node.is_modifier) return;
    add(") ");
    add_body(node.body, node.continuation);
  }
  void add_node(const ast::BareBlock& node) { add(node.block); }
  void add_node(const ast::Try& node) {
    write("try ", node.body, " catch (", node.variable, ") ", node.handler);
  }
  void add_node(const ast::SubDefinition& node) { write("my ", *node.sub); }
  // Ops give none of these to write.
  void add_node(const ast::Use& /*node*/) {}
  void add_node(const ast::Package& /*node*/) {}
  void add_node(const ast::Unparsed& /*node*/) {}

  Page page_;
};

}  // namespace

WrittenPerl write_as_perl(ast::Sub& draft, int first_line) { return PerlWriter(first_line).write_all(draft); }

}  // namespace percuda::syntax
