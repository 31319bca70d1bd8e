// Elements of arrays and hashes.

#include "runtime/perl/inplace/hashes.hpp"

namespace percuda::perl::inplace {
namespace {

SV* make_element(pTHX_ AV* array, IV index) {
  if (index > std::min(AvMAX(array), AvFILLp(array) + 1)) return *av_fetch(array, index, true);
  AvFILLp(array) = std::max(AvFILLp(array), index);
  return AvARRAY(array)[index] = newSV_type(SVt_NULL);
}

class Elements : Step {
 public:
  explicit Elements(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_AELEMFAST_LEX:
        return finish(0, in_array(lexical_array(), static_cast<I8>(op->op_private), plain_use()));
      case OP_AELEMFAST:
        return finish(0, in_named_array(own_glob(), static_cast<I8>(op->op_private), plain_use()));
      case OP_AELEM:
      case OP_HELEM: return subscript();
      case OP_MULTIDEREF: return subscripts();
      case OP_ASLICE:
      case OP_HSLICE: return slice();
      case OP_EXISTS: return exists();
#if PERL_VERSION_GE(5, 38, 0)
      case OP_AELEMFASTLEX_STORE: return store_at_small_index();
#endif
      default: return std::nullopt;
    }
  }

 private:
  // What becomes of a missing element: it is undef; it is made; perl has to see to it; it is null.
  enum class Use { Read, Make, Require, Test };
  using Element = std::optional<Item>;

  Use plain_use() const { return op->op_flags & OPf_MOD ? Use::Make : Use::Read; }
  Use last_use() const {
    if (!(op->op_flags & OPf_MOD)) return Use::Read;
    return op->op_private & OPpLVAL_DEFER ? Use::Require : Use::Make;
  }
  bool is_special() const { return (op->op_private & (OPpLVAL_INTRO | OPpMAYBE_LVSUB)) != 0; }
  Traced<AV*> lexical_array() const { return Traced<AV*>(scalars.pointer(stack.pad_sv(op->op_targ))); }

  Next finish(std::size_t operands, const Element& element) const {
    if (!element) return std::nullopt;
    stack.replace(operands, *element);
    return op->op_next;
  }

  Element found(const Item& item, Use use) const {
    return use == Use::Test ? scalars.truth_value(true) : item;
  }
  Element missing(Use use) const {
    if (use == Use::Test) return scalars.truth_value(false);
    return use == Use::Read ? Element(scalars.undefined()) : std::nullopt;
  }

  Element in_array(const Traced<AV*>& array, Word index, Use use) const {
    const std::optional<Word> last = last_index(array);
    if (!last) return std::nullopt;
    const Word length = trace.compute(Opcode::Add, *last, 1);
    if (!trace.test(index, Condition::Below, length)) {
      if (!trace.test(index, Condition::Less, 0)) {
        // Perl may die of an index that is far out.
        const bool is_made = use == Use::Make && trace.test(index, Condition::Less, I32_MAX);
        return is_made ? made(array, index) : missing(use);
      }
      index = trace.compute(Opcode::Add, index, length);
      if (trace.test(index, Condition::Less, 0)) return missing(use);
    }
    const auto element = trace.load(trace.element(field(array, AvARRAY(array)), index));
    if (trace.is(element, nullptr)) return use == Use::Make ? made(array, index) : missing(use);
    // What stands in for a missing element has magic.
    if (use == Use::Test && (scalars.flags(element, any_magic) & any_magic)) return std::nullopt;
    return found(Item::sv(element), use);
  }

  Element made(const Traced<AV*>& array, const Word& index) const {
    if (!can_change(array)) return std::nullopt;
    return Item::sv(trace.call(make_element, aTHX_ array, index));
  }

  Element in_named_array(const Item& glob, const Word& index, Use use) const {
    const auto array = in_glob(glob, &GP::gp_av);
    if (!array) return std::nullopt;
    if (!is_inlined_arguments(*array)) return in_array(*array, index, use);
    const std::span<Item> arguments = stack.arguments();
    if (!trace.test(index, Condition::Below, arguments.size())) return std::nullopt;
    const Item& argument = arguments[trace.observe(index)];
    if (use == Use::Read) return argument;
    // A real call would have copied a temporary.
    if (argument.kind == Item::Kind::Sv &&
        !(scalars.flags(scalars.pointer(argument), SVs_PADTMP) & SVs_PADTMP)) {
      return found(argument, use);
    }
    return argument.kind == Item::Kind::Reference && (op->op_type == OP_MULTIDEREF && !is_last_)
               ? Element(argument)
               : std::nullopt;
  }

  Element in_hash(const Traced<HV*>& hash, const Item& key, Use use) const {
    constexpr U32 mask = any_magic | SVf_READONLY | SVf_PROTECT;
    if (scalars.flags(hash, mask) & mask) return std::nullopt;
    const std::optional<Traced<SV*>> value = look_up(*this, hash, key, use == Use::Make);
    if (!value) return std::nullopt;
    return trace.is(*value, nullptr) ? missing(use) : found(Item::sv(*value), use);
  }

  Element in_container(const Item& item, const Item& key, bool is_array, Use use) const {
    if (item.kind != Item::Kind::Sv) return std::nullopt;
    const Traced<SV*> container = scalars.pointer(item);
    if ((scalars.flags(container, SVTYPEMASK) & SVTYPEMASK) != (is_array ? SVt_PVAV : SVt_PVHV))
      return std::nullopt;
    if (!is_array) return in_hash(Traced<HV*>(container), key, use);
    const std::optional<Word> index = scalars.integer(key);
    return index ? in_array(Traced<AV*>(container), *index, use) : std::nullopt;
  }

  Element in_operands(bool is_array, Use use) const {
    const std::span<Item> operands = stack.top(2);
    return in_container(operands[0], operands[1], is_array, use);
  }

  Next subscript() const {
    if (is_special()) return std::nullopt;
    const bool vivifies = (op->op_flags & OPf_MOD) && (op->op_private & OPpDEREF);
    const Element element = in_operands(op->op_type == OP_AELEM, vivifies ? Use::Require : last_use());
    constexpr U32 mask = SVf_ROK | SVs_GMG;
    if (element && vivifies && (scalars.flags(element->value, mask) & mask) != SVf_ROK) return std::nullopt;
    return finish(2, element);
  }

  Next slice() const {
    const bool is_plain = !is_special() && stack.context_of(op) == G_LIST;
    const std::optional<std::span<Item>> items = is_plain ? stack.list() : std::nullopt;
    if (!items || items->size() > Stack::longest_list + 1) return std::nullopt;
    std::vector<Item> elements;
    for (const Item& key : items->first(items->size() - 1)) {
      const Element element = in_container(items->back(), key, op->op_type == OP_ASLICE, plain_use());
      if (!element) return std::nullopt;
      elements.push_back(*element);
    }
    stack.pop(items->size() + 1);
    for (const Item& element : elements) stack.push(element);
    return op->op_next;
  }

  Next exists() const {
    if (op->op_private & OPpEXISTS_SUB) return std::nullopt;
    return finish(2, in_operands((op->op_flags & OPf_SPECIAL) != 0, Use::Test));
  }

  Next store_at_small_index() const {
    const Item source = stack.top(1)[0];
    const Element element = in_array(lexical_array(), static_cast<I8>(op->op_private), Use::Require);
    return element && scalars.assign(scalars.pointer(*element), source) ? finish(1, element) : std::nullopt;
  }

  Item next_sv() {
#ifdef USE_ITHREADS
    return stack.op_sv(nullptr, (++aux_)->pad_offset);
#else
    return stack.op_sv((++aux_)->sv, 0);
#endif
  }

  Element next_package_scalar() {
    const auto sv = in_glob(next_sv(), &GP::gp_sv);
    return sv ? Element(Item::sv(*sv)) : std::nullopt;
  }

  Element next_key(UV actions, bool is_array) {
    switch (actions & MDEREF_INDEX_MASK) {
      case MDEREF_INDEX_const: return is_array ? Item::integer((++aux_)->iv) : next_sv();
      case MDEREF_INDEX_padsv: return stack.pad_sv((++aux_)->pad_offset);
      default: return next_package_scalar();
    }
  }

  // The array or hash of one subscript. For a package's array it is the glob.
  Element next_container(UV action, bool is_array, Element last) {
    switch (action) {
      case MDEREF_AV_padav_aelem:
      case MDEREF_HV_padhv_helem: return stack.pad_sv((++aux_)->pad_offset);
      case MDEREF_AV_gvav_aelem: return next_sv();
      case MDEREF_HV_gvhv_helem: {
        const auto hash = in_glob(next_sv(), &GP::gp_hv);
        return hash ? Element(Item::sv(*hash)) : std::nullopt;
      }
      case MDEREF_AV_gvsv_vivify_rv2av_aelem:
      case MDEREF_HV_gvsv_vivify_rv2hv_helem: last = next_package_scalar(); break;
      case MDEREF_AV_padsv_vivify_rv2av_aelem:
      case MDEREF_HV_padsv_vivify_rv2hv_helem: last = stack.pad_sv((++aux_)->pad_offset); break;
      case MDEREF_AV_pop_rv2av_aelem:
      case MDEREF_HV_pop_rv2hv_helem:
        last = stack.top(1)[0];
        operands_ = 1;
        break;
      default: break;
    }
    const auto container = last ? scalars.referent(*last, is_array ? SVt_PVAV : SVt_PVHV) : std::nullopt;
    return container ? Element(Item::sv(*container)) : std::nullopt;
  }

  Element next_element(UV actions, const Item& container) {
    const UV action = actions & MDEREF_ACTION_MASK;
    const bool is_array = action < MDEREF_HV_pop_rv2hv_helem;
    is_last_ = (actions & MDEREF_FLAG_last) != 0;
    Use use = op->op_private & OPpMULTIDEREF_EXISTS ? Use::Test : last_use();
    if (!is_last_) use = Use::Require;
    const Element key = next_key(actions, is_array);
    if (!key) return std::nullopt;
    if (!is_array) return in_hash(Traced<HV*>(scalars.pointer(container)), *key, use);
    const std::optional<Word> index = scalars.integer(*key);
    if (!index) return std::nullopt;
    if (action == MDEREF_AV_gvav_aelem) return in_named_array(container, *index, use);
    return in_array(Traced<AV*>(scalars.pointer(container)), *index, use);
  }

  // A chain such as `$p->[$i]{x}`. If its last subscript is an expression, it ends at that array or hash.
  Next subscripts() {
    if (is_special() || (op->op_private & OPpMULTIDEREF_DELETE)) return std::nullopt;
    aux_ = cUNOP_AUXx(op)->op_aux;
    Element element;
    for (UV actions = aux_->uv; !is_last_; actions >>= MDEREF_SHIFT) {
      while ((actions & MDEREF_ACTION_MASK) == MDEREF_reload) actions = (++aux_)->uv;
      const UV action = actions & MDEREF_ACTION_MASK;
      const Element container =
          next_container(action, action < MDEREF_HV_pop_rv2hv_helem, std::exchange(element, {}));
      if (!container) return std::nullopt;
      if ((actions & MDEREF_INDEX_MASK) == MDEREF_INDEX_none) {
        return action == MDEREF_AV_gvav_aelem ? std::nullopt : finish(operands_, container);
      }
      element = next_element(actions, *container);
      if (!element) return std::nullopt;
    }
    return finish(operands_, element);
  }

  // How far a chain has come.
  const UNOP_AUX_item* aux_ = nullptr;
  std::size_t operands_ = 0;
  bool is_last_ = false;
};

}  // namespace

Next do_elements(const Step& step) { return Elements(step).run(); }

}  // namespace percuda::perl::inplace
