// Constants, whole variables, references to them, and assignment.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {
namespace {

class Variables : Step {
 public:
  explicit Variables(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_CONST: return constant();
      case OP_GV: return give(0, own_glob());
      case OP_PADSV: return lexical();
      case OP_GVSV: return package_scalar();
      case OP_RV2SV: return scalar_behind();
      case OP_PADRANGE: return lexicals();
      case OP_PADAV:
      case OP_PADHV: return lexical_aggregate();
      case OP_RV2AV:
      case OP_RV2HV: return aggregate_behind();
      case OP_AV2ARYLEN: return last_index_of_array();
      case OP_SREFGEN: return reference();
      case OP_SASSIGN: return assign();
      case OP_AASSIGN: return assign_list();
#if PERL_VERSION_GE(5, 38, 0)
      case OP_PADSV_STORE: return assign_lexical();
#endif
      default: return std::nullopt;
    }
  }

 private:
  Next give(std::size_t operands, const Item& item) const {
    stack.replace(operands, item);
    return op->op_next;
  }

  bool introduces() const { return (op->op_private & (OPpLVAL_INTRO | OPpPAD_STATE)) == OPpLVAL_INTRO; }
  bool localises() const { return (op->op_private & OPpLVAL_INTRO) != 0; }

  // Perl may have cached a double beside a literal's integer.
  Next constant() const {
    Item item = stack.op_sv(cSVOPx(op)->op_sv, op->op_targ);
    SV* const sv = cSVOPx(op)->op_sv ? cSVOPx(op)->op_sv : *scalars.entry(item.home).address;
    const bool is_fixed = (SvREADONLY(sv) || SvPADTMP(sv)) && !SvMAGICAL(sv) && !SvPOK(sv) && !SvROK(sv);
    if (is_fixed && SvIOK_notUV(sv) && (!SvNOK(sv) || !std::signbit(SvNVX(sv)) || SvIVX(sv) != 0)) {
      item = {Item::Kind::Integer, Word(SvIVX(sv)), item.home, true};
    } else if (is_fixed && SvNOK(sv) && !SvIOK(sv)) {
      item = {Item::Kind::Double, Real(SvNVX(sv)), item.home, true};
    }
    return give(0, item);
  }

  // Perl would turn undef into a reference here.
  bool must_vivify(const Item& item) const {
    if (!(op->op_flags & OPf_MOD) || !(op->op_private & OPpDEREF)) return false;
    return (scalars.flags(scalars.pointer(item), SVf_ROK | SVs_GMG) & (SVf_ROK | SVs_GMG)) != SVf_ROK;
  }

  Next lexical() const {
    const Item item = stack.pad_sv(op->op_targ);
    if (must_vivify(item)) return std::nullopt;
    if ((op->op_flags & OPf_MOD) && introduces()) stack.introduce(op->op_targ);
    return give(0, item);
  }

  Next package_scalar() const {
    const auto sv = localises() ? std::nullopt : in_glob(own_glob(), &GP::gp_sv);
    return sv ? give(0, Item::sv(*sv)) : std::nullopt;
  }

  Next scalar_behind() const {
    const auto sv = localises() ? std::nullopt : in_glob(stack.top(1)[0], &GP::gp_sv);
    return sv && !must_vivify(Item::sv(*sv)) ? give(1, Item::sv(*sv)) : std::nullopt;
  }

  void push_inlined_arguments() const {
    const std::span<Item> arguments = stack.arguments();
    for (const Item& item : std::vector(arguments.begin(), arguments.end())) stack.push(item);
  }

  // `my ($p, $q)`, perhaps with `= @_`.
  Next lexicals() const {
    if (op->op_flags & OPf_SPECIAL) {
      const std::size_t height = stack.state().items.size();
      if (stack.call()) {
        push_inlined_arguments();
      } else if (const auto array = real_arguments(); trace.is(array, nullptr) || !push_elements(array)) {
        return std::nullopt;
      }
      stack.state().items.insert(stack.state().items.begin() + height, Item{});
    }
    const bool pushes = (op->op_flags & OPf_WANT) != OPf_WANT_VOID;
    if (pushes) stack.push({});
    for (int index = 0; index < (op->op_private & OPpPADRANGE_COUNTMASK); ++index) {
      if (pushes) stack.push(stack.pad_sv(op->op_targ + index));
      if (localises()) stack.introduce(op->op_targ + index);
    }
    return op->op_next;
  }

  Next lexical_aggregate() const {
    const bool is_void = (op->op_flags & OPf_WANT) == OPf_WANT_VOID;
    if ((op->op_private & OPpMAYBE_LVSUB) ||
        (localises() && (!introduces() || !(is_void || (op->op_flags & OPf_REF)))))
      return std::nullopt;
    const Item item = stack.pad_sv(op->op_targ);
    if (introduces()) stack.introduce(op->op_targ);
    if (op->op_flags & OPf_REF) return give(0, item);
    if (introduces()) return op->op_next;
    return op->op_type == OP_PADAV ? contents(0, Traced<AV*>(scalars.pointer(item))) : std::nullopt;
  }

  Next aggregate_behind() const {
    if (op->op_private & (OPpLVAL_INTRO | OPpMAYBE_LVSUB)) return std::nullopt;
    const Item operand = stack.top(1)[0];
    const bool is_named = cUNOPx(op)->op_first->op_type == OP_GV;
    if (op->op_type == OP_RV2HV) {
      if (!(op->op_flags & OPf_REF)) return std::nullopt;
      if (!is_named) return give_if(scalars.referent(operand, SVt_PVHV));
      return give_if(in_glob(operand, &GP::gp_hv));
    }
    if (!is_named) {
      const auto array = scalars.referent(operand, SVt_PVAV);
      return array ? use_array(Traced<AV*>(*array)) : std::nullopt;
    }
    const auto array = in_glob(operand, &GP::gp_av);
    if (!array) return std::nullopt;
    return is_inlined_arguments(*array) ? use_inlined_arguments() : use_array(*array);
  }

  template <class Type>
  Next give_if(const std::optional<Traced<Type*>>& found) const {
    return found ? give(1, Item::sv(*found)) : std::nullopt;
  }

  Next use_array(const Traced<AV*>& array) const {
    return op->op_flags & OPf_REF ? give(1, Item::sv(array)) : contents(1, array);
  }

  Next use_inlined_arguments() const {
    const std::optional<U8> context =
        op->op_flags & (OPf_REF | OPf_MOD) ? std::nullopt : stack.context_of(op);
    if (context == G_SCALAR) return give(1, Item::integer(stack.arguments().size()));
    if (context != G_LIST) return std::nullopt;
    stack.pop(1);
    push_inlined_arguments();
    return op->op_next;
  }

  // Its length, or for `my ($x, $y) = @$point` its elements.
  Next contents(std::size_t operands, const Traced<AV*>& array) const {
    const std::optional<U8> context = stack.context_of(op);
    if (context == G_SCALAR) {
      const std::optional<Word> last = last_index(array);
      return last ? give(operands, Item::integer(trace.compute(Opcode::Add, *last, 1))) : std::nullopt;
    }
    if (context == G_LIST && op->op_next && op->op_next->op_type == OP_MAPSTART)
      return sum_over_array(*this, operands, array);
    const bool is_unpacked = op->op_next && op->op_next->op_type == OP_PADRANGE;
    const std::size_t height = stack.state().items.size();
    if (const Next next = context == G_LIST ? copy_elements(*this, operands, array) : std::nullopt)
      return next;
    if (context != G_LIST || !is_unpacked || !push_elements(array)) return std::nullopt;
    const auto end = stack.state().items.begin() + height;
    stack.state().items.erase(end - operands, end);
    return op->op_next;
  }

  Next last_index_of_array() const {
    if (needs_lvalue()) return std::nullopt;
    const std::optional<Word> last = last_index(Traced<AV*>(scalars.pointer(stack.top(1)[0])));
    return last ? give(1, Item::integer(*last)) : std::nullopt;
  }

  // Not to a scalar, which would have to know of it at the end of its scope.
  Next reference() const {
    const Item operand = stack.top(1)[0];
    if (operand.kind != Item::Kind::Sv) return std::nullopt;
    const Traced<SV*> target = scalars.pointer(operand);
    const U32 flags = scalars.flags(target, SVTYPEMASK | SVpav_REAL | SVs_TEMP);
    const U32 type = flags & SVTYPEMASK;
    const bool is_plain =
        !(flags & SVs_TEMP) && (type == SVt_PVHV || (type == SVt_PVAV && (flags & SVpav_REAL)));
    if (!is_plain) return std::nullopt;
    return give(1, stack.hold(target));
  }

  Next assign() const {
    const std::span<Item> operands = stack.top(2);
    const bool is_backwards = (op->op_private & OPpASSIGN_BACKWARDS) != 0;
    const Item target = operands[is_backwards ? 0 : 1];
    if ((op->op_private & OPpASSIGN_CV_TO_GV) || target.kind != Item::Kind::Sv) return std::nullopt;
    return scalars.assign(scalars.pointer(target), stack.consumed(operands[is_backwards ? 1 : 0]), true)
               ? give(2, target)
               : std::nullopt;
  }

  Next assign_lexical() const {
    const Item target = stack.pad_sv(op->op_targ);
    if (!scalars.assign(scalars.pointer(target), stack.consumed(stack.top(1)[0]))) return std::nullopt;
    if (introduces()) stack.introduce(op->op_targ);
    return give(1, target);
  }

  // A copy of an object could put off its DESTROY. Beside a tied scalar, a copy changes when perl reads that.
  bool can_copy_early(const Item& item) const {
    const std::optional<Item> value = scalars.value_of(item);
    return value &&
           (value->kind != Item::Kind::Reference || !(scalars.flags(value->value, SVs_OBJECT) & SVs_OBJECT));
  }

  bool has_only_scalars() const {
    for (const OP* target = cLISTOPx(cBINOPx(op)->op_last)->op_first; target; target = OpSIBLING(target)) {
      if (std::ranges::count(std::array{OP_PADAV, OP_PADHV, OP_RV2AV, OP_RV2HV}, target->op_type) > 0)
        return false;
    }
    return true;
  }

  // A pair that is done leaves the stack, so that perl could do the rest.
  Next assign_list() const {
    if (!has_only_scalars() || stack.context_of(op) != G_VOID || !stack.list() || !stack.list(1))
      return std::nullopt;
    const auto is_sv = [](const Item& item) { return item.kind == Item::Kind::Sv; };
    if (!std::ranges::all_of(*stack.list(), is_sv)) return std::nullopt;
    const bool may_overlap = (op->op_private & (OPpASSIGN_COMMON_SCALAR | OPpASSIGN_COMMON_AGG)) ||
                             ((op->op_private & OPpASSIGN_COMMON_RC1) &&
                              !std::ranges::all_of(*stack.list(), [&](const Item& item) {
                                return scalars.has_one_owner(scalars.pointer(item));
                              }));
    if (may_overlap &&
        !std::ranges::all_of(*stack.list(1), [&](const Item& item) { return can_copy_early(item); }))
      return std::nullopt;
    if (may_overlap && !std::ranges::all_of(*stack.list(1), [&](Item& item) {
          return stack.detach(item, stack.state().frames());
        })) {
      return std::nullopt;
    }
    std::vector<Item>& items = stack.state().items;
    while (!stack.list()->empty()) {
      const std::span<Item> targets = *stack.list();
      const std::span<Item> sources = *stack.list(1);
      if (!scalars.assign(scalars.pointer(targets[0]), sources.empty() ? scalars.undefined() : sources[0])) {
        return std::nullopt;
      }
      items.erase(items.begin() + (targets.data() - items.data()));
      if (!sources.empty()) items.erase(items.begin() + (sources.data() - items.data()));
    }
    stack.pop(stack.list(1)->size() + 2);
    return op->op_next;
  }
};

}  // namespace

Next do_variables(const Step& step) { return Variables(step).run(); }

}  // namespace percuda::perl::inplace
