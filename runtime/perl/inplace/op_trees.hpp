#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

OP* root_of(OP* op);
// Whether `no PerCUDA::Auto` holds at the statement, in a sub that has no mark.
bool is_kept_in_perl(pTHX_ COP* statement);

// The subs and files whose ops may be compiled. Code refers to ops by their addresses, so each tree is kept
// for as long as this is, even after its sub is gone.
class OpTrees {
 public:
  OpTrees() = default;
  OpTrees(const OpTrees&) = delete;
  OpTrees& operator=(const OpTrees&) = delete;
  ~OpTrees();

  bool has(OP* op) const { return roots_.contains(root_of(op)); }
  // It fails for a tree that cannot be kept, such as that of a block in a pattern.
  bool add(pTHX_ OP* op);

 private:
  std::unordered_set<OP*> roots_;
};

}  // namespace percuda::perl::inplace
