#pragma once

#include "runtime/perl/inplace/stack.hpp"

namespace percuda::perl::inplace {

// The op that comes next, which may be null. Nothing means that perl has to do this one.
using Next = std::optional<OP*>;

class Prefetches;

// An op on its way to perl, for which a call takes too few arguments.
struct Errand {
  OP* op;
  SV** pad;
  COP* statement;
  std::array<SV*, 12> operands;
  std::size_t count;
  bool is_marked;
};

// What doing one op needs of the recorder.
class Recording {
 public:
  // Pushes the truth of a comparison in place of its operands. The other outcome goes on from the next op
  // too.
  virtual void decide(std::size_t operands, const Value& left, Condition condition, const Value& right,
                      bool is_negated) = 0;
  // Whether the ops of its sub may be compiled. They then stay for as long as the code does.
  virtual bool admit(OP* op) = 0;
  // For the op in front of a marked sub: a flag that says whether it has nothing to do. Null for other ops.
  virtual U8* bypass_of(OP* op) = 0;
  virtual Prefetches& prefetches() = 0;
  virtual Errand& errand() = 0;

 protected:
  ~Recording() = default;
};

// One op on its way through the trace. Each topic does the ops that it knows, for plain data.
struct Step : Interpreter {
  Scalars& scalars;
  Stack& stack;
  Recording& recording;
  OP* op;

  // Replaces the operands by a number, or stores it where `+=` or `my $x = ...` wants it.
  Next yield(std::size_t operands, Item number) const;
  Next yield_truth(std::size_t operands, bool truth) const;
  // The op would have its result changed, localised, or returned from an lvalue sub.
  bool needs_lvalue() const { return (op->op_flags & OPf_MOD) || (op->op_private & OPpMAYBE_LVSUB); }
  // It has an operand more than usual: the target of `+=`, the arguments of a call, the range of a foreach.
  bool is_stacked() const { return (op->op_flags & OPf_STACKED) != 0; }

  // What `field` gives of a glob's variables, unless that is null or the item is no glob.
  template <class Type>
  std::optional<Traced<Type*>> in_glob(const Item& item, Type* GP::*variable) const {
    if (item.kind != Item::Kind::Sv) return std::nullopt;
    const Traced<SV*> glob = scalars.pointer(item);
    constexpr U32 mask = SVTYPEMASK | SVpgv_GP | SVp_POK | SVs_GMG;
    if ((scalars.flags(glob, mask) & mask) != (static_cast<U32>(SVt_PVGV) | SVpgv_GP)) return std::nullopt;
    const auto variables = field(glob, glob->sv_u.svu_gp);
    const auto found = field(variables, variables.now()->*variable);
    return trace.is(found, nullptr) ? std::nullopt : std::optional(found);
  }
  // The glob of a gv, gvsv or aelemfast.
  Item own_glob() const;
  // Whether this is @_ inside an inlined call, where the real one is still the caller's.
  bool is_inlined_arguments(const Traced<AV*>& array) const;
  Traced<AV*> real_arguments() const;
  bool has_active_magic(const Traced<AV*>& array) const;
  // The array's last index, unless it has that.
  std::optional<Word> last_index(const Traced<AV*>& array) const;
  // Whether it is an array without such magic that owns its elements, and may have more or fewer.
  bool can_change(const Traced<AV*>& array) const;
  // The sub that a glob, a reference or the sub itself stands for, or null. It guards that it stays the same.
  CV* sub_named(const Item& item) const;
  bool free_real_temporaries() const;
  // Frees perl's temporaries and resets its stack, unless that takes perl.
  bool reset_stack() const;
  // SvTEMP_off. Gives which kind of temporary it was, as flags.
  U32 unmark_temporary(const Traced<SV*>& sv) const;
  // Makes a loop's variable another name for the scalar.
  bool can_alias(const Traced<SV*>& sv) const;
  bool alias(const Place<SV*>& variable, const Traced<SV*>& sv) const;
  // Pushes the elements of a short array.
  bool push_elements(const Traced<AV*>& array) const;
};

Next do_arithmetic(const Step& step);
Next do_variables(const Step& step);
Next do_elements(const Step& step);
Next do_control(const Step& step);
Next do_iteration(const Step& step);
// For an op that would push the array for a map, in place of its operands.
Next sum_over_array(const Step& step, std::size_t operands, const Traced<AV*>& array);
Next do_aggregates(const Step& step);
// For an op that would push the array's elements only to have them copied, in place of its operands.
Next copy_elements(const Step& step, std::size_t operands, const Traced<AV*>& array);
Next do_calls(const Step& step);
Next do_lists(const Step& step);
Next do_strings(const Step& step);
Next do_borrowed(const Step& step);

}  // namespace percuda::perl::inplace
