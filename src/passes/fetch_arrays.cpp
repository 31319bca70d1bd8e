#include "src/passes/fetch_arrays.hpp"

#include <map>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

using NeededArrays = std::map<ArrayId, bool>;  // Whether for writing.

void note_needs(const Kernel& kernel, const Stmt& stmt, NeededArrays& needs) {
  const auto note = [&](const ExprPtr& array, bool writes) {
    for (const ArrayId origin : array->array_type().origins) needs[origin] |= writes;
  };
  for_each_node(stmt, [&](const ExprPtr& expr) {
    if (expr->is(Op::Load)) note(expr->operands[0], false);
  });
  if (const auto* store = stmt.as<Store>()) note(store->array, true);
  for (std::size_t at = 0; stmt.as<Call>() && at < kernel.arrays.size(); ++at) {
    needs[static_cast<ArrayId>(at)] |= kernel.arrays[at].written;
  }
}

bool is_straight(const Stmt& stmt) { return stmt.as<If>() || stmt.as<Region>(); }

// A loop with no offload in it fetches once, before it starts.
void fetch_in(const Kernel& kernel, Block& block) {
  for (Stmt& stmt : std::exchange(block, {})) {
    NeededArrays needs;
    note_needs(kernel, stmt, needs);
    for_each_block(stmt, [&](Block& inner) {
      if (is_straight(stmt) || has_offload(inner)) return fetch_in(kernel, inner);
      for_each_stmt(inner, [&](const Stmt& within) { note_needs(kernel, within, needs); });
    });
    for (const auto& [array, writes] : needs) {
      if (kernel[array].role != Array::Role::Argument) continue;
      block.push_back({stmt.span, Perform{Routine::Fetch,
                                          {integer(Primitive::I64, index_of(array)), boolean(writes),
                                           call(Intrinsic::BoxArray, {whole_array(kernel, array)})}}});
    }
    block.push_back(std::move(stmt));
  }
}

}  // namespace

bool has_offload(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    found |= stmt.as<Perform>() && stmt.as<Perform>()->routine == Routine::Offload;
  });
  return found;
}

void fetch_arrays(Kernel& kernel) {
  if (has_offload(kernel.body)) fetch_in(kernel, kernel.body);
}

}  // namespace percuda::ir
