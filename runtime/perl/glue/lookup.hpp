#pragma once

// What the names in one closure and its helpers stand for, now.

#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {

// The same for all closures of one sub, and for no other sub.
inline U32 identity_of(CV* code) {
  return code && !CvISXSUB(code) && CvPADLIST(code) ? CvPADLIST(code)->xpadl_id : 0;
}

struct Found {
  enum class Kind { Nothing, Variable, Axis, Function, Sub, Constant };
  Kind kind = Kind::Nothing;
  std::size_t number = 0;  // Of the variable, of the axis, or of the sub's scope.
  U32 identity = 0;        // Of a sub.
  std::string function;    // The full name of a library's.

  bool operator==(const Found&) const = default;
};

// Scopes and variables are numbered as they are first found. The kernel is scope 0.
class Lookup {
 public:
  // `code` is null for a kernel that was given as text.
  Lookup(CV* code, PAD* pad, std::span<CV* const> callbacks);

  // `name` is as Host::look_up has it.
  Found find(pTHX_ std::size_t scope, std::string_view name, const reader::Home& home, bool is_grid);

  CV* code_of(std::size_t scope) const { return scopes_[scope].code; }
  // Null if there is none.
  SV* in_pad(std::size_t scope, PADOFFSET index) const;

  std::vector<Binding::Variable> variables;
  std::vector<Binding::Helper> helpers;

 private:
  struct Scope {
    CV* code;
    PAD* pad;
  };

  Found find_variable(std::string_view name, SV* home);
  Found find_sub(CV* code, bool is_grid);

  std::vector<Scope> scopes_;
  std::span<CV* const> callbacks_;
};

}  // namespace percuda::perl
