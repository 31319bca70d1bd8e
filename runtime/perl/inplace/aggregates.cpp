// Whole arrays and hashes: making, filling and blessing them, and their ends.

#include "runtime/perl/glue/stores.hpp"
#include "runtime/perl/inplace/hashes.hpp"

namespace percuda::perl::inplace {
namespace {

constexpr std::size_t most_values = 16;

// Its elements are holes.
AV* new_array(pTHX_ IV length) {
  AV* const array = length > 0 ? av_new_alloc(length, true) : newAV();
  AvFILLp(array) = length - 1;
  return array;
}

HV* new_hash(pTHX) { return newHV(); }
void store_under(pTHX_ HV* hash, SV* key, SV* value) { hv_store_ent(hash, key, value, 0); }

void bless_into(SV* object, HV* stash) {
  SvOBJECT_on(object);
  SvSTASH_set(object, reinterpret_cast<HV*>(SvREFCNT_inc_simple_NN(stash)));
}

// The target's elements are reused or freed, so nothing else may refer to them, nor they to anything.
IV can_copy(AV* target, AV* source) {
  const auto is_plain = [](const SV* sv) { return !sv || (SvTYPE(sv) <= SVt_PVMG && !SvMAGICAL(sv)); };
  const auto is_disposable = [](const SV* sv) {
    return !sv || (SvTYPE(sv) <= SVt_PVNV && SvREFCNT(sv) == 1 && !SvTHINKFIRST(sv));
  };
  return target != source && std::ranges::all_of(elements_of(source), is_plain) &&
                 (!target || std::ranges::all_of(elements_of(target), is_disposable))
             ? 1
             : 0;
}

void copy_element(pTHX_ SV*& target, SV* source) {
  const bool is_number = source && (SvFLAGS(source) == plain_integer || SvFLAGS(source) == plain_real);
  if (is_number && target && SvTYPE(target) == SvTYPE(source)) {
    target->sv_u = source->sv_u;
    SvFLAGS(target) = SvFLAGS(source);
    return;
  }
  SvREFCNT_dec(target);
  if (is_number) {
    target = SvIOK(source) ? newSViv(SvIVX(source)) : newSVnv(SvNVX(source));
  } else {
    target = source ? new_copy(aTHX_ source) : newSV_type(SVt_NULL);
  }
}

void copy_array(pTHX_ AV* target, AV* source) {
  resized(aTHX_ target, AvFILLp(source) + 1);
  for (IV index = 0; index <= AvFILLp(source); ++index)
    copy_element(aTHX_ AvARRAY(target)[index], AvARRAY(source)[index]);
}

// The op that names the target of `@array = ...`, if that is all that follows the op.
const OP* assigned_lexical(const OP* op) {
  const OP* target = op->op_next;
  const bool is_range = target->op_type == OP_PADRANGE && !(target->op_flags & OPf_SPECIAL) &&
                        (target->op_private & OPpPADRANGE_COUNTMASK) == 1;
  if (!is_range && target->op_type != OP_PUSHMARK) return nullptr;
  if (!is_range) target = target->op_next;
  if (!is_range && (target->op_type != OP_PADAV || (target->op_private & OPpPAD_STATE))) return nullptr;
  const OP* const assignment = target->op_next;
  const bool is_statement =
      assignment && assignment->op_type == OP_AASSIGN && (assignment->op_flags & OPf_WANT) == OPf_WANT_VOID;
  return is_statement ? target : nullptr;
}

class Aggregates : Step {
 public:
  explicit Aggregates(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_ANONLIST: return make_array();
      case OP_ANONHASH: return make_hash();
#if PERL_VERSION_GE(5, 38, 0)
      case OP_EMPTYAVHV: return make_empty();
#endif
      case OP_BLESS: return bless();
      case OP_PUSH: return push();
      case OP_AASSIGN: return fill();
      case OP_POP:
      case OP_SHIFT: return take_end();
      default: return std::nullopt;
    }
  }

  Next copy(std::size_t operands, const Traced<AV*>& source) const {
    const bool is_new =
        op->op_next && op->op_next->op_type == OP_ANONLIST && (op->op_next->op_flags & OPf_SPECIAL);
    const OP* const name = op->op_next ? assigned_lexical(op) : nullptr;
    if (!is_new && !name) return std::nullopt;
    const std::optional<std::span<Item>> items = stack.list();
    if (!items || items->size() != operands || !last_index(source)) return std::nullopt;
    auto target = is_new ? Traced<AV*>(nullptr) : Traced<AV*>(scalars.pointer(stack.pad_sv(name->op_targ)));
    if ((!is_new && !can_change(target)) ||
        trace.test(trace.ask(can_copy, target, source), Condition::Equal, 0))
      return std::nullopt;
    if (is_new) target = trace.call(new_array, aTHX_ 0);
    trace.call(copy_array, aTHX_ target, source);
    stack.pop(operands + 1);
    if (is_new) stack.push(stack.adopt({Item::Kind::Reference, target}));
    if (!is_new && (name->op_private & OPpLVAL_INTRO)) stack.introduce(name->op_targ);
    return (is_new ? op : name)->op_next->op_next;
  }

 private:
  using Values = std::optional<std::vector<Item>>;

  Values values_of(std::span<const Item> items) const {
    if (items.size() > most_values) return std::nullopt;
    std::vector<Item> values;
    for (const Item& item : items) {
      const std::optional<Item> value = scalars.value_of(stack.consumed(item));
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return values;
  }

  Values contents() const {
    const std::optional<std::span<Item>> items = op->op_flags & OPf_SPECIAL ? stack.list() : std::nullopt;
    return items ? values_of(*items) : std::nullopt;
  }

  Next give_new(std::size_t operands, const Value& aggregate) const {
    stack.replace(operands, stack.adopt({Item::Kind::Reference, aggregate}));
    return op->op_next;
  }

  Next make_array() const {
    const Values values = contents();
    if (!values) return std::nullopt;
    const auto array = trace.call(new_array, aTHX_ values->size());
    const auto elements = field(array, AvARRAY(array));
    for (std::size_t index = 0; index < values->size(); ++index)
      trace.store(trace.element(elements, index), scalars.new_sv((*values)[index]));
    return give_new(values->size() + 1, array);
  }

  Next make_hash() const {
    const Values values = contents();
    if (!values || values->size() % 2 != 0) return std::nullopt;
    for (std::size_t index = 0; index < values->size(); index += 2) {
      if (!scalars.string((*values)[index], true)) return std::nullopt;
    }
    const auto hash = trace.call(new_hash, aTHX);
    for (std::size_t index = 0; index < values->size(); index += 2)
      trace.call(store_under, aTHX_ hash, Traced<SV*>((*values)[index].value),
                 scalars.new_sv((*values)[index + 1]));
    return give_new(values->size() + 1, hash);
  }

#if PERL_VERSION_GE(5, 38, 0)
  Next make_empty() const {
    if (op->op_private & OPpTARGET_MY) return std::nullopt;
    return op->op_private & OPpEMPTYAVHV_IS_HV ? give_new(0, trace.call(new_hash, aTHX))
                                               : give_new(0, trace.call(new_array, aTHX_ 0));
  }
#endif

  Next bless() const {
    if ((op->op_private & OPpARG4_MASK) != 2) return std::nullopt;
    const std::span<Item> operands = stack.top(2);
    const auto object = scalars.referent(operands[0]);
    const auto stash = object && scalars.string(operands[1]) ? class_named(*this, operands[1]) : std::nullopt;
    if (!stash) return std::nullopt;
#if PERL_VERSION_GE(5, 38, 0)
    // The objects of `use feature 'class'` are made only by its constructors.
    if (HV* const known = trace.observe(*stash); HvSTASH_IS_CLASS(known)) return std::nullopt;
#endif
    constexpr U32 mask = SVTYPEMASK | any_magic | SVf_READONLY | SVf_PROTECT | SVs_OBJECT;
    const U32 found = scalars.flags(*object, mask) & mask;
    if (found != SVt_PVHV && found != SVt_PVAV) return std::nullopt;
    trace.call(bless_into, *object, *stash);
    stack.pop(1);
    return op->op_next;
  }

  bool append(const Traced<AV*>& array, std::span<const Item> items) const {
    const Values values = values_of(items);
    if (!values) return false;
    for (const Item& value : *values) trace.call(Perl_av_push, aTHX_ array, scalars.new_sv(value));
    return true;
  }

  bool is_void() const { return (op->op_flags & OPf_WANT) == OPf_WANT_VOID; }

  Next push() const {
    const std::optional<std::span<Item>> items =
        is_void() && !(op->op_private & OPpTARGET_MY) ? stack.list() : std::nullopt;
    if (!items) return std::nullopt;
    const Traced<AV*> array(scalars.pointer(items->front()));
    if (!can_change(array) || !append(array, items->subspan(1))) return std::nullopt;
    stack.pop(items->size() + 1);
    return op->op_next;
  }

  // A short list, to an array that is empty.
  Next fill() const {
    if (!is_void() || !stack.list() || !stack.list(1) || stack.list()->size() != 1 ||
        stack.list()->front().kind != Item::Kind::Sv)
      return std::nullopt;
    const Traced<AV*> array(scalars.pointer(stack.list()->front()));
    if (!can_change(array) || !trace.test(*last_index(array), Condition::Less, 0) ||
        !append(array, *stack.list(1)))
      return std::nullopt;
    stack.pop(stack.list(1)->size() + 3);
    return op->op_next;
  }

  Next take_end() const {
    if (op->op_flags & OPf_SPECIAL) return std::nullopt;
    const Traced<AV*> array(scalars.pointer(stack.top(1)[0]));
    if (!can_change(array)) return std::nullopt;
    const Word last = *last_index(array);
    const bool is_last = op->op_type == OP_POP;
    if (trace.test(last, Condition::Less, 0) ||
        trace.is(trace.load(trace.element(field(array, AvARRAY(array)), is_last ? last : Word(0))), nullptr))
      return std::nullopt;
    stack.replace(1, stack.adopt(Item::sv(trace.call(is_last ? Perl_av_pop : Perl_av_shift, aTHX_ array))));
    return op->op_next;
  }
};

}  // namespace

Next do_aggregates(const Step& step) { return Aggregates(step).run(); }

Next copy_elements(const Step& step, std::size_t operands, const Traced<AV*>& array) {
  return Aggregates(step).copy(operands, array);
}

}  // namespace percuda::perl::inplace
