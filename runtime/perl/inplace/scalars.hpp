#pragma once

#include "runtime/perl/inplace/state.hpp"

namespace percuda::perl::inplace {

inline constexpr U32 any_magic = SVs_GMG | SVs_SMG | SVs_RMG;

// Of a scalar without magic.
SV* new_copy(pTHX_ SV* source);

// Reads and writes plain scalars. Where there is no answer, perl has to do the op: the scalar has magic or
// overloading, or perl would convert it, warn, die or run a DESTROY. Nothing has then changed.
class Scalars : Interpreter {
 public:
  explicit Scalars(const Interpreter& interpreter) : Interpreter(interpreter) {}

  // Whether a guard asks for the very flags that it saw, which is quicker, or only for those that matter.
  void set_exact(bool is_exact) { is_exact_ = is_exact; }
  bool is_exact() const { return is_exact_; }
  // At least those in the mask. Any others are right too, or else zero.
  U32 flags(const Value& sv, U32 mask);

  Place<SV*> entry(const Operand& home);
  // Of an Sv, or of whatever has a home.
  Traced<SV*> pointer(const Item& item);
  // The SV of a constant of the program.
  SV* literal(const Item& item);
  Item truth_value(bool truth) { return Item::sv(Traced(boolSV(truth))); }
  Item undefined() { return Item::sv(Traced(&PL_sv_undef)); }

  // An Integer or a Double.
  std::optional<Item> number(const Item& item);
  std::optional<Real> real(const Item& item);
  Real real_of(const Item& number);
  // With a fraction cut off.
  std::optional<Word> integer(const Item& item);
  // The same, but an unsigned integer may have its top bit.
  std::optional<Word> bits(const Item& item);
  std::optional<bool> truth(const Item& item);
  std::optional<bool> is_defined(const Item& item);
  // An SV that has a string, of bytes unless `may_be_wide`.
  std::optional<Traced<SV*>> string(const Item& item, bool may_be_wide = false);
  // What it refers to, if that has no overloading, and the type if one is given.
  std::optional<Traced<SV*>> referent(const Item& item, std::optional<svtype> type = {});

  // Its present value, which only for a string still needs the SV.
  std::optional<Item> value_of(const Item& item);
  // A new SV, for such a value.
  Traced<SV*> new_sv(const Item& value);
  Traced<SV*> new_mortal(const Item& value);

  // If `may_free`, the target may have the last reference to something.
  bool assign(const Traced<SV*>& target, const Item& source, bool may_free = false);
  // Makes a number the Sv at its home, if it has one that takes it.
  void store_at_home(Item& item);
  // For a number, and a target that is known to hold a plain one.
  void overwrite(const Traced<SV*>& target, const Item& value) { store_by_call(target, value); }
  // These do what the end of its scope does to a `my` variable.
  bool clear(const Traced<SV*>& variable);
  bool clear_aggregate(const Place<SV*>& entry);

  bool has_one_owner(const Traced<SV*>& sv) {
    return trace.test(Trace::at(sv, SvREFCNT(sv)), Condition::Equal, 1);
  }
  void retain(const Traced<SV*>& sv) { trace.add(Trace::at(sv, SvREFCNT(sv)), 1); }
  // Gives up one count, unless that is the last.
  bool release(const Traced<SV*>& sv);
  // The same, but it frees what goes without running any code.
  bool release_or_free(const Traced<SV*>& sv);

 private:
  bool is_immortal(const Item& item) const;
  bool passes_as_inert(const Traced<SV*>& sv);
  bool is_overloaded(const Traced<SV*>& referent);
  Place<IV> integer_in(const Traced<SV*>& sv, U32 flags);
  Place<NV> real_in(const Traced<SV*>& sv, U32 flags);
  std::optional<Item> number_in(const Traced<SV*>& sv, U32 flags);
  void set_flags(const Traced<SV*>& sv, U32 flags, U32 off, U32 on);
  U32 upgrade(const Traced<SV*>& sv, U32 flags, svtype type);
  bool store_inline(const Traced<SV*>& target, U32 flags, const Item& value);
  void store_by_call(const Traced<SV*>& target, const Item& value);

  bool is_exact_ = false;
};

}  // namespace percuda::perl::inplace
