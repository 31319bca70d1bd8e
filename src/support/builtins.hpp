#pragma once

#include <array>
#include <span>
#include <string_view>

namespace percuda {

// The arguments for which perl does not die.
enum class Domain { Any, NotNegative, Positive };

// A function from fractions to a fraction. Its row is all that any stage knows of it.
struct Builtin {
  using Arguments = std::array<double, 3>;  // As many are used as its arity says.

  std::string_view name;  // In full, as Perl code may call it.
  int arity;
  std::string_view c_name;  // Of the double version; the float version ends in f.
  double (*evaluate)(const Arguments&);
  Domain domain = Domain::Any;
};

std::span<const Builtin> builtins();
const Builtin* find_builtin(std::string_view name);

}  // namespace percuda
