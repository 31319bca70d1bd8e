#pragma once

#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl::reader {

// Those that change what the compiler makes of a statement.
struct Pragmas {
  bool integer = false;
  bool locale = false;
  bool bitwise = false;
  bool warns_of_undef = false;
  bool warns_of_text = false;
};

Pragmas pragmas_at(const COP* statement);
// The `use` and `no` statements that lead from one to the other.
std::vector<ast::Use> changes_between(const Pragmas& before, const Pragmas& after);
void set_pragmas(HostSub& sub, const Pragmas& pragmas);

}  // namespace percuda::perl::reader
