#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

OP* root_of(OP* op);
// The next in the order of the source, or null after the last that is under `root`.
OP* next_in_tree(OP* op, const OP* root);
// Where the last branches from the op lead.
OP* last_leaf(OP* op);
template <class Test>
bool has_op(OP* root, const Test& test) {
  for (OP* op = root; op; op = next_in_tree(op, root)) {
    if (test(op)) return true;
  }
  return false;
}
// "FILE line N" of the op's statement, or for a root of its first.
std::string place_of(OP* op);

bool begins_loop(OP* op);
// Whether it is the `unstack` of a loop, or the step of a `map` or a `grep`.
bool ends_iteration(const OP* op);
bool may_take_long(const OP* op);
// The op that holds the whole loop of an `unstack`.
OP* loop_around(OP* unstack);
// The `unstack` of the loop that the op enters, or null for a bare block.
OP* end_of_iteration(OP* entry);
inline OP* end_of_iteration(LOOP* entry) { return end_of_iteration(reinterpret_cast<OP*>(entry)); }
// What ends an iteration of the innermost loop around the op, or null.
OP* end_of_iteration_around(OP* op);

// The sub that an `entersub` of `code` names, or null.
CV* callee_of(pTHX_ OP* call, CV* code);
// Whether `no PerCUDA::Auto` holds at the statement, in a sub that has no mark.
bool is_kept_in_perl(pTHX_ COP* statement);
bool has_part_kept_in_perl(pTHX_ OP* root);

// The subs and files whose ops may be compiled. Code refers to ops by their addresses, so each tree is kept
// for as long as this is, even after its sub is gone.
class OpTrees {
 public:
  OpTrees() = default;
  OpTrees(const OpTrees&) = delete;
  OpTrees& operator=(const OpTrees&) = delete;
  ~OpTrees();

  std::size_t size() const { return roots_.size(); }
  bool has(OP* op) const { return roots_.contains(root_of(op)); }
  // It fails for a tree that cannot be kept, such as that of a block in a pattern.
  bool add(pTHX_ OP* op);

 private:
  std::unordered_set<OP*> roots_;
};

}  // namespace percuda::perl::inplace
