// The whole kernel is typed again and again, remembering the kinds where paths meet, until they stop growing.
// The last round's tree is the result.

#include "src/specialise/specialise.hpp"

#include "src/specialise/typing.hpp"

namespace percuda {
namespace specialise {
namespace {

void start_kernel(Typing& all) {
  all.kernel.name = all.source.name;
  all.kernel.span = all.source.span;
  all.kernel.extents = {0, all.signature.sizes_are_small ? small_limit - 1 : INT64_MAX / 2};
  all.kernel.allows_contraction = all.signature.fast;
  all.inputs.check_axes();
  all.blocks.choose_block();
  all.inputs.add_arrays();
}

// Gives the round's first error.
std::optional<Diagnostic> type_once(Typing& all) {
  all.kernel.variables.clear();
  all.kernel.inputs.clear();
  all.kernel.body.clear();
  all.kernel.subs.clear();
  all.variables.start(std::nullopt);
  all.loops.start_round();
  all.writer.set_origin(all.source.span);
  all.inputs.grid();
  for (std::size_t sub = 0; sub < all.source.subs.size(); ++sub) all.subs.type_sub(sub);
  return all.statements.take_error();
}

bool take_growth(Typing& all) {
  bool has_grown = all.variables.take_growth();
  has_grown |= all.loops.take_growth();
  has_grown |= all.subs.take_growth();
  has_grown |= all.effects.take_growth();
  has_grown |= all.arrays.take_growth();
  has_grown |= all.lists.take_growth();
  return has_grown;
}

// The subs were typed among the kernel's own variables.
void share_with_subs(ir::Kernel& kernel) {
  for (ir::Kernel& sub : kernel.subs) {
    sub.variables = kernel.variables;
    sub.arrays = kernel.arrays;
    sub.lists = kernel.lists;
    sub.extents = kernel.extents;
    sub.allows_contraction = kernel.allows_contraction;
  }
}

// Nothing if a false that was taken for 0 shows.
std::optional<Specialised> type_kernel(const core::Kernel& source, const Signature& signature,
                                       bool keeps_false) {
  Typing all{source, signature, keeps_false};
  start_kernel(all);
  std::optional<Diagnostic> error;
  do {
    error = type_once(all);
    if (!all.arrays.needs().arguments.empty()) return all.arrays.needs();
  } while (take_growth(all));

  for (const Kind& kind : all.lists.handed_back()) {
    if (signature.hands_back_false) all.strings.note_shown(kind);
    all.kernel.guards_rounding |= may_hide_integer(kind) && all.arithmetic.guards().are_on();
  }
  if (all.strings.shows_false() && !keeps_false) return std::nullopt;
  if (error) throw Error(*error);
  all.records.refuse_handing_back_records();
  all.blocks.check_shared_memory();
  all.memory_kinds.place_parameters();
  share_with_subs(all.kernel);
  return std::move(all.kernel);
}

}  // namespace
}  // namespace specialise

Specialised specialise_kernel(const core::Kernel& kernel, const Signature& signature) {
  std::optional<Specialised> typed = specialise::type_kernel(kernel, signature, false);
  if (!typed) typed = specialise::type_kernel(kernel, signature, true);
  return std::move(typed.value());
}

}  // namespace percuda
