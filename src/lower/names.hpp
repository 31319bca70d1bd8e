#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/lower/host.hpp"
#include "src/support/silence.hpp"
#include "src/syntax/ast.hpp"

namespace percuda {

// A place in the program around a kernel, from which names are looked up.
struct Surroundings {
  std::size_t scope = 0;
  bool use_integer = false;
  bool use_locale = false;
  Silence silence;
  bool string_bits = false;  // The feature `bitwise` is off.
  bool in_library = false;

  // Takes note of a `use` or a `no`, if it is of a pragma that matters.
  void apply(const ast::Use& use);
};

struct NamedSub {
  const ast::Sub* sub;
  Surroundings surroundings;
};

// A `use constant`, or an outer variable whose value is known only by its initialiser.
struct Definition {
  Span span;
  ast::ExprPtr value;                   // Null if there is none.
  std::optional<std::size_t> position;  // Among the targets of a list assignment.
  Surroundings surroundings;
  bool is_global = false;
  bool is_set_by_program =
      false;  // It is declared inside a statement that does more, as in `my $n = shift or die`.
};

using Meaning = std::variant<std::monostate, NamedSub, const Definition*, HostGridAxis, HostVariable,
                             HostLibraryFunction>;

// What the names that a sub does not declare mean: from a file, or from a running program.
class Names {
 public:
  virtual ~Names() = default;
  // The name has its sigil, `&` for a sub or a constant. `use` is where it is mentioned.
  virtual Meaning look_up(std::size_t scope, const std::string& name, Span use) = 0;
  // Whether a running perl calls the kernel. Its variables then keep their values from one call to the next.
  virtual bool are_perls() const { return false; }
  // The classes that have or inherit a method of this name. "&Class->name" then looks it up, and
  // "&Class->SUPER::name" does so in the class's parents.
  virtual std::vector<std::string> classes_with(const std::string& method) = 0;
  virtual std::string package_of(std::size_t scope) = 0;
  virtual std::optional<HostOffer> offer() { return std::nullopt; }
  // The package's variable, as after `our`.
  virtual Meaning look_up_global(std::size_t scope, const std::string& name, Span use) {
    return look_up(scope, name, use);
  }
};

// `$,`, `$\` and `$"`.
inline bool is_separator_name(std::string_view name) {
  return name == "$," || name == "$\\" || name == "$\"";
}

// The axis of "$x", "$y" or "$z".
inline std::optional<int> grid_axis_named(std::string_view name) {
  if (name.size() != 2 || name[0] != '$' || name[1] < 'x' || name[1] > 'z') return std::nullopt;
  return name[1] - 'x';
}

}  // namespace percuda
