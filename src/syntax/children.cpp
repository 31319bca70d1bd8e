#include "src/syntax/children.hpp"

#include <algorithm>

#include "src/support/overloaded.hpp"

namespace percuda::ast {
namespace {

class ChildCollector {
 public:
  template <class... Parts>
  void operator()(const Parts&... parts) {
    (add(parts), ...);
  }
  Children children;

 private:
  void add(const ExprPtr& expr) {
    if (expr) children.expressions.push_back(expr.get());
  }
  void add(const std::vector<ExprPtr>& exprs) {
    for (const ExprPtr& expr : exprs) add(expr);
  }
  void add(const Block& block) { children.blocks.push_back(&block); }
  void add(const std::optional<Block>& block) {
    if (block) add(*block);
  }
  void add(const SubPtr& sub) { children.subs.push_back(sub.get()); }
};

}  // namespace

Children children_of(const Expr& expr) {
  ChildCollector add;
  match(
      expr.node,
      [&](const StringLiteral& node) {
        for (const auto& part : node.parts) {
          if (const auto* inner = std::get_if<ExprPtr>(&part)) add(*inner);
        }
      },
      [&](const Declaration& node) { add(node.targets); }, [&](const List& node) { add(node.items); },
      [&](const ArrayDeref& node) { add(node.reference); },
      [&](const Element& node) { add(node.array, node.index); },
      [&](const LastIndex& node) { add(node.array); },
      [&](const Slice& node) { add(node.array, node.indices); },
      [&](const HashDeref& node) { add(node.reference); },
      [&](const HashElement& node) { add(node.hash, node.key); },
      [&](const HashSlice& node) { add(node.hash, node.keys); },
      [&](const AnonymousHash& node) { add(node.items); },
      [&](const CountCharacters& node) { add(node.target); },
      [&](const Transliterate& node) { add(node.target); },
      [&](const CodeCall& node) { add(node.code, node.arguments); },
      [&](const AnonymousArray& node) { add(node.items); }, [&](const AnonymousSub& node) { add(node.sub); },
      [&](const Unary& node) { add(node.operand); }, [&](const Binary& node) { add(node.left, node.right); },
      [&](const Chain& node) { add(node.operands); },
      [&](const Ternary& node) { add(node.condition, node.if_true, node.if_false); },
      [&](const Assignment& node) { add(node.target, node.value); },
      [&](const Call& node) { add(node.block, node.arguments); }, [&](const Do& node) { add(node.block); },
      [&](const Eval& node) { add(node.block); }, [&](const ScalarDeref& node) { add(node.reference); },
      [&](const Return& node) { add(node.value); }, [](const auto&) {});
  return std::move(add.children);
}

Children children_of(const Stmt& stmt) {
  ChildCollector add;
  match(
      stmt.node, [&](const ExprStmt& node) { add(node.expr); },
      [&](const If& node) { add(node.condition, node.then, node.otherwise); },
      [&](const While& node) {
        add(node.initialiser, node.condition, node.step, node.body, node.continuation);
      },
      [&](const Foreach& node) { add(node.variable, node.list, node.body, node.continuation); },
      [&](const BareBlock& node) { add(node.block); }, [&](const Try& node) { add(node.body, node.handler); },
      [&](const Use& node) { add(node.imports); }, [&](const Package& node) { add(node.block); },
      [&](const SubDefinition& node) { add(node.sub); }, [](const Unparsed&) {});
  return std::move(add.children);
}

const Attribute* kernel_attribute(const Sub& sub) {
  const auto found = std::find_if(sub.attributes.begin(), sub.attributes.end(),
                                  [](const Attribute& attribute) { return attribute.name == "Kernel"; });
  return found == sub.attributes.end() ? nullptr : &*found;
}

}  // namespace percuda::ast
