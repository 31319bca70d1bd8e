// A chain of simple subscripts, as in `$r->[$i]{key}`, is one op. It has words of packed actions, each
// followed by the variables and constants that its actions take.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

class SubscriptChain {
 public:
  SubscriptChain(Reader& reader, const OP* op) : reader_(reader), op_(op), item_(cUNOP_AUXx(op)->op_aux) {}

  ExprPtr follow() {
    for (UV actions = item_->uv;; actions >>= MDEREF_SHIFT) {
      if ((actions & MDEREF_ACTION_MASK) == MDEREF_reload) actions = next().uv;
      const UV action = actions & MDEREF_ACTION_MASK;
      const bool is_hash = action >= MDEREF_HV_pop_rv2hv_helem;
      ExprPtr whole = container(action, is_hash);
      if (!whole) return refuse_op(op_);
      // The last subscript is then an op of its own.
      if ((actions & MDEREF_INDEX_MASK) == MDEREF_INDEX_none) return whole;
      ExprPtr index = subscript(actions & MDEREF_INDEX_MASK, is_hash);
      so_far_ = is_hash ? node(ast::HashElement{whole, index}) : node(ast::Element{whole, index});
      if ((actions & MDEREF_FLAG_last) != 0) return so_far_;
    }
  }

 private:
  const UNOP_AUX_item& next() { return *++item_; }
  ExprPtr next_lexical() { return lexical_variable(reader_, next().pad_offset); }
  ExprPtr next_global(char sigil) { return package_variable(reader_, sigil, reader_.names.item_of(next())); }

  ExprPtr container(UV action, bool is_hash) {
    const auto behind = [&](ExprPtr reference) {
      return is_hash ? node(ast::HashDeref{std::move(reference)})
                     : node(ast::ArrayDeref{std::move(reference)});
    };
    switch (action) {
      case MDEREF_AV_padav_aelem:
      case MDEREF_HV_padhv_helem: return next_lexical();
      case MDEREF_AV_gvav_aelem: return next_global('@');
      case MDEREF_HV_gvhv_helem: return next_global('%');
      case MDEREF_AV_padsv_vivify_rv2av_aelem:
      case MDEREF_HV_padsv_vivify_rv2hv_helem: return behind(next_lexical());
      case MDEREF_AV_gvsv_vivify_rv2av_aelem:
      case MDEREF_HV_gvsv_vivify_rv2hv_helem: return behind(next_global('$'));
      case MDEREF_AV_pop_rv2av_aelem:
      case MDEREF_HV_pop_rv2hv_helem: return behind(read_reference(reader_, kids_of(op_)[0]));
      case MDEREF_AV_vivify_rv2av_aelem:
      case MDEREF_HV_vivify_rv2hv_helem:
        return behind(so_far_ ? so_far_ : read_reference(reader_, kids_of(op_)[0]));
      default: return nullptr;
    }
  }

  ExprPtr subscript(UV kind, bool is_hash) {
    if (kind == MDEREF_INDEX_padsv) return next_lexical();
    if (kind == MDEREF_INDEX_gvsv) return next_global('$');
    return is_hash ? read_constant(reader_, reader_.names.item_of(next())) : integer_node(next().iv);
  }

  Reader& reader_;
  const OP* op_;
  const UNOP_AUX_item* item_;
  ExprPtr so_far_;
};

}  // namespace

ExprPtr read_multideref(Reader& reader, const OP* op) {
  ExprPtr part = localised_if_marked(op, SubscriptChain(reader, op).follow());
  if (has_private(op, OPpMULTIDEREF_EXISTS)) return call_node("exists", {part});
  return has_private(op, OPpMULTIDEREF_DELETE) ? call_node("delete", {part}) : part;
}

}  // namespace percuda::perl::reader
