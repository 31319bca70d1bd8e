#include "runtime/perl/inplace/op_trees.hpp"

#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl::inplace {

OP* root_of(OP* op) {
  while (OP* const parent = op_parent(op)) op = parent;
  return op;
}

// Without recursion, as a long chain of `elsif` is a deep tree.
OP* next_in_tree(OP* op, const OP* root) {
  if (op->op_flags & OPf_KIDS) return cUNOPx(op)->op_first;
  while (op != root && !OpHAS_SIBLING(op)) op = op_parent(op);
  return op == root ? nullptr : OpSIBLING(op);
}

OP* last_leaf(OP* op) {
  while (op->op_flags & OPf_KIDS) {
    op = cUNOPx(op)->op_first;
    while (OpHAS_SIBLING(op)) op = OpSIBLING(op);
  }
  return op;
}

std::string place_of(OP* op) {
  if (const OP* const root = op; !op_parent(op)) {
    while (op && op->op_type != OP_NEXTSTATE) op = next_in_tree(op, root);
  }
  if (!op) return {};
  if (op->op_type == OP_NEXTSTATE)
    return CopFILE(cCOPx(op)) + (" line " + std::to_string(CopLINE(cCOPx(op))));
  for (OP* parent = op_parent(op); parent; op = parent, parent = op_parent(op)) {
    OP* statement = nullptr;
    for (OP* earlier = cUNOPx(parent)->op_first; earlier != op; earlier = OpSIBLING(earlier)) {
      if (earlier->op_type == OP_NEXTSTATE) statement = earlier;
    }
    if (statement) return place_of(statement);
  }
  return {};
}

bool begins_loop(OP* op) {
  if (op->op_type == OP_ENTER) return end_of_iteration(op) != nullptr;
  return std::ranges::count(std::array{OP_ENTERLOOP, OP_ENTERITER, OP_MAPSTART, OP_GREPSTART}, op->op_type) >
         0;
}

// The `unstack` after the first part of `for (;;)` is special.
bool ends_iteration(const OP* op) {
  return (op->op_type == OP_UNSTACK && !(op->op_flags & OPf_SPECIAL)) || op->op_type == OP_MAPWHILE ||
         op->op_type == OP_GREPWHILE;
}

bool may_take_long(const OP* op) {
  return ends_iteration(op) || op->op_type == OP_ENTERSUB || op->op_type == OP_SORT;
}

// A loop that is a statement's modifier has a plain block.
OP* loop_around(OP* unstack) {
  OP* op = unstack;
  while (op->op_type != OP_LEAVELOOP && op->op_type != OP_LEAVE && op_parent(op)) op = op_parent(op);
  return op;
}

OP* end_of_iteration(OP* entry) {
  OP* const op = last_leaf(op_parent(entry));
  return op->op_type == OP_UNSTACK && loop_around(op) == op_parent(entry) ? op : nullptr;
}

OP* end_of_iteration_around(OP* op) {
  for (; op; op = op_parent(op)) {
    if (ends_iteration(op)) return op;
    OP* const end = op->op_type == OP_LEAVELOOP ? end_of_iteration(cLOOPx(cUNOPx(op)->op_first)) : nullptr;
    if (end) return end;
  }
  return nullptr;
}

CV* callee_of(pTHX_ OP* call, [[maybe_unused]] CV* code) {
  const OP* const name = last_leaf(call);
  if (name->op_type != OP_GV) return nullptr;
#ifdef USE_ITHREADS
  return reader::code_in(PadARRAY(PadlistARRAY(CvPADLIST(code))[1])[cPADOPx(name)->op_padix]);
#else
  return reader::code_in(cSVOPx(name)->op_sv);
#endif
}

bool is_kept_in_perl(pTHX_ COP* statement) {
  if (!CopHINTHASH_get(statement) || !cop_hints_exists_pvs(statement, "PerCUDA::Auto/off", 0)) return false;
  const OP* part = cUNOPx(root_of(reinterpret_cast<OP*>(statement)))->op_first;
  while (part && part->op_type != OP_CUSTOM) part = OpSIBLING(part);
  return !part;
}

bool has_part_kept_in_perl(pTHX_ OP* root) {
  return has_op(root,
                [&](OP* op) { return op->op_type == OP_NEXTSTATE && is_kept_in_perl(aTHX_ cCOPx(op)); });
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
