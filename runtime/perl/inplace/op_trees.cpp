#include "runtime/perl/inplace/op_trees.hpp"

namespace percuda::perl::inplace {

OP* root_of(OP* op) {
  while (OP* const parent = op_parent(op)) op = parent;
  return op;
}

bool is_kept_in_perl(pTHX_ COP* statement) {
  if (!CopHINTHASH_get(statement) || !cop_hints_exists_pvs(statement, "PerCUDA::Auto/off", 0)) return false;
  const OP* part = cUNOPx(root_of(reinterpret_cast<OP*>(statement)))->op_first;
  while (part && part->op_type != OP_CUSTOM) part = OpSIBLING(part);
  return !part;
}

// The pad of a sub that is gone went with it.
OpTrees::~OpTrees() {
  dTHX;
  SV** const entries = std::exchange(PL_curpad, nullptr);
  PAD* const pad = std::exchange(PL_comppad, nullptr);
  for (OP* root : roots_) op_free(root);
  PL_curpad = entries;
  PL_comppad = pad;
}

bool OpTrees::add(pTHX_ OP* op) {
  OP* const root = root_of(op);
  constexpr std::array counted{OP_LEAVESUB, OP_LEAVESUBLV, OP_LEAVEEVAL, OP_LEAVE};
  if (std::ranges::count(counted, root->op_type) == 0 || !(root->op_private & OPpREFCOUNTED)) return false;
  if (roots_.insert(root).second) {
    OP_REFCNT_LOCK;
    ++root->op_targ;
    OP_REFCNT_UNLOCK;
  }
  return true;
}

}  // namespace percuda::perl::inplace
