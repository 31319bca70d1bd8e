#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "src/support/silence.hpp"

namespace percuda {

namespace ast {
struct Sub;
}

// The host's own number for a sub. Names are looked up as that sub sees them.
enum class HostScope : std::size_t {};

struct HostSub {
  std::string file;
  int first_line = 1;
  // Its first token is the `sub` keyword; text after the sub's end is ignored. A constant is given as
  // a sub that returns its values: `sub () { 0.75 }`, `sub () { [1, 2] }`.
  std::string text;
  std::shared_ptr<const ast::Sub> tree;  // If it is set, the text is not read.
  HostScope scope{};
  bool use_integer = false;  // In force where the sub starts.
  bool use_locale = false;
  Silence silence;
  bool string_bits = false;
};

// One of the `$x`, `$y` and `$z` that the Perl module exports.
struct HostGridAxis {
  int axis = 0;
};

// An outer scalar or array. Each call passes its current value, after the arguments.
struct HostVariable {
  std::size_t id = 0;
};

// An imported function, by its full name: "POSIX::floor".
struct HostLibraryFunction {
  std::string name;
};

using HostAnswer = std::variant<std::monostate, HostSub, HostGridAxis, HostVariable, HostLibraryFunction>;

// A running Perl program, which knows the names around a kernel.
class Host {
 public:
  virtual ~Host() = default;
  // `name` has its sigil: "$gain", "@table", "&clamp". A sub or a variable always gets the same scope or id.
  // "state $n" is such a variable of the sub, and "once $n" a scalar that is true once its initialiser has
  // run.
  virtual HostAnswer look_up(HostScope scope, std::string_view name) = 0;
  // As in Names. A host that has no classes need not answer.
  virtual std::vector<std::string> classes_with(const std::string& /*method*/) { return {}; }
  virtual std::string package_of(HostScope /*scope*/) { return "main"; }
};

}  // namespace percuda
