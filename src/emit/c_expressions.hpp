#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "src/emit/identifiers.hpp"
#include "src/ir/ir.hpp"

namespace percuda::emit {

// Spells a kernel's names, types and expressions in C++ over the prelude.
class CExpressions {
 public:
  // On a processor that has no kinds of memory, every array is an ordinary one. In serial code for it,
  // subscripts have 64 bits: LLVM would have to widen narrow ones at each access, and cannot follow them.
  enum class Processor { Cpu, SerialCpu, Gpu };
  explicit CExpressions(const ir::Kernel& kernel, Processor processor = Processor::Cpu);

  bool is_for_gpu() const { return processor_ == Processor::Gpu; }
  MemoryKind::Space space_of(ir::ArrayId array) const {
    return is_for_gpu() ? kernel_[array].memory.space : MemoryKind::Space::Global;
  }

  // Gives a call that stands for the expression on some target, or else nothing.
  using Shortcut = std::function<std::optional<std::string>(const ir::Expr&)>;
  void add_shortcut(Shortcut shortcut) { shortcuts_.push_back(std::move(shortcut)); }

  std::string claim(std::string_view name) { return identifiers_.claim(name); }
  const std::string& name(ir::VariableId variable);
  const std::string& name(ir::ArrayId array);
  bool is_mentioned(ir::ArrayId array) const { return arrays_.contains(array); }

  std::string type(const ir::Type& type) const;
  std::string type(ir::VariableId variable) const;
  // With `const` if nothing that shares its type is written.
  std::string element_type(ir::ArrayId array) const;
  std::string expr(const ir::Expr& expr) { return spell(expr).text; }
  // For a function of the prelude, which takes an array as its elements.
  std::string arguments(const std::vector<ir::ExprPtr>& operands);
  std::string element(const ir::Expr& array, const ir::Expr& index);
  // The value as an element of that storage.
  std::string stored(const ir::Expr& value, Storage storage);
  // An element as the type that a Load has.
  std::string loaded(const std::string& element, Storage storage) const;
  // Whether the product may be written as `*`, which a compiler may fuse with a sum.
  bool may_fuse(const ir::Expr& product) const;
  // The variable always holds what that expression gives.
  void note_value(ir::VariableId variable, const ir::Expr& value);
  static std::string function_for(const Builtin& builtin, ir::Primitive type);

 private:
  enum class Precedence { Choice, Or, And, Bitwise, Comparison, Shift, Sum, Product, Unary, Primary };
  struct Spelling {
    std::string text;
    Precedence precedence = Precedence::Primary;
  };

  Spelling spell(const ir::Expr& expr);
  Spelling operation(const ir::Expr& expr, ir::Op op);
  Spelling infix(const ir::Expr& expr, std::string_view sign, Precedence precedence);
  Spelling call(std::string_view function, const ir::Expr& expr);
  Spelling sample(const ir::Expr& expr);
  Spelling multiply(const ir::Expr& expr);
  Spelling divide(const ir::Expr& expr);
  Spelling negation(const ir::Expr& truth);
  std::string operand(const ir::Expr& expr, Precedence at_least);
  bool widens_subscripts() const;
  bool is_widened_float(const ir::Expr& expr) const;
  static Spelling constant(ir::Primitive type, Number value);

  const ir::Kernel& kernel_;
  Processor processor_;
  std::vector<Shortcut> shortcuts_;
  Identifiers identifiers_;
  std::map<ir::VariableId, std::string> variables_;
  std::map<ir::ArrayId, std::string> arrays_;
  std::vector<bool> is_mutable_;  // By array.
  std::set<ir::VariableId> widened_floats_;
};

}  // namespace percuda::emit
