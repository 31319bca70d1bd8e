#pragma once

#include <cstddef>
#include <memory>
#include <optional>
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

// What a running perl has for a plain kernel, besides names.
struct HostOffer {
  std::size_t callbacks = 0;         // The subs that the call's data refers to. `callback_name` looks one up.
  std::vector<std::string> classes;  // Of objects in the call's data.
  bool takes_calls = false;          // It runs functions for compiled code: see runtime::Embedder.
};

inline constexpr std::string_view callback_prefix = "&callback ";
inline std::string callback_name(std::size_t number) {
  return std::string(callback_prefix) + std::to_string(number);
}

// These are asked for as methods. A class has the first if it overloads operators, and the second if it does
// so for dereferencing, with `nomethod` or without fallbacks.
inline const std::string overloading_method = "((";
inline const std::string unusual_overloading_method = "(unusual";
// With a name after it: a class has this method if it is that class or inherits from it.
inline const std::string ancestor_prefix = "isa ";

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
  virtual std::optional<HostOffer> offer() { return std::nullopt; }
};

}  // namespace percuda
