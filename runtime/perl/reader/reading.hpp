#pragma once

// Reads what perl has compiled into the tree that the parser builds from text. An op that is not known here
// becomes an ast::Unsupported. Nothing here runs Perl code or dies.

#include "runtime/perl/glue/perl_api.hpp"
#include "src/lower/host.hpp"
#include "src/syntax/ast.hpp"

namespace percuda::perl::reader {

// Where something that the code names, but does not declare, is found.
struct PadEntry {
  PADOFFSET index;
  bool operator==(const PadEntry&) const = default;
};
// What the ops themselves hold: a glob, a sub, or a constant that is a reference. It lives as long as they
// do.
struct Symbol {
  SV* sv;
  bool operator==(const Symbol&) const = default;
};
struct QualifiedName {
  std::string name;  // Without a sigil.
  bool operator==(const QualifiedName&) const = default;
};
using Home = std::variant<std::monostate, PadEntry, Symbol, QualifiedName>;

struct Reading {
  HostSub sub;  // With a draft of the tree: see src/syntax/listing.hpp.
  std::string package;
  std::map<std::string, Home, std::less<>> homes;  // By the names that Host::look_up is asked for.
  std::vector<PADOFFSET> declared;                 // The `my` variables that belong to the code.
  bool warns = false;                              // It has a `warn`.
  bool seeds_afresh = false;                       // It has a `srand` without a seed.
};

// For a sub that has ops, or is a constant. Only if compiled code may call perl are patterns read.
Reading read_sub(CV* code, bool may_call_perl);

// Where the sub that is made of a loop takes that up. But for Entry, each is for a foreach that is under way,
// and says what is left of it.
enum class LoopStart {
  Entry,
  Range,  // Its arguments are the least and the greatest integer.
  RangeReversed,
  Array,  // The least and the greatest index, and a reference to the array.
  ArrayReversed,
  Items,  // Its arguments are the items.
};

// `leave` is the loop's last op, in `code`. The variables around the loop are outer ones.
Reading read_loop(CV* code, const OP* leave, LoopStart start);
// Whether the loop's value, where it has one, is perl's false. That of any other is taken to be the empty
// list.
bool ends_in_false(const OP* leave);

inline bool is_glob(SV* sv) { return isGV_with_GP(sv); }

// The sub that a Symbol stands for now, or null.
inline CV* code_in(SV* symbol) {
  if (is_glob(symbol)) return GvCVu(reinterpret_cast<GV*>(symbol));
  SV* const target = SvROK(symbol) ? SvRV(symbol) : symbol;
  return SvTYPE(target) == SVt_PVCV ? reinterpret_cast<CV*>(target) : nullptr;
}

struct FullName {
  std::string package;
  std::string name;
};

FullName name_of(GV* glob);
// As it was defined, whatever it was imported as.
FullName name_of(CV* code);

}  // namespace percuda::perl::reader
