#pragma once

#include <map>
#include <set>

#include "src/ir/ir.hpp"

namespace percuda::ir {

using VariableSet = std::set<VariableId>;

// The variables whose present value some path may still read.
class Liveness {
 public:
  // `live` are those that are read after the block. A jump out of it leads to where none is.
  explicit Liveness(const Block& body, const VariableSet& live = {}) { live_into(body, live); }

  const VariableSet& after(const Stmt& stmt) const { return after_.at(&stmt); }
  const VariableSet& at_start_of(const Block& block) const { return at_start_.at(&block); }

 private:
  const VariableSet& live_into(const Block& block, VariableSet live);
  VariableSet live_into(const Stmt& stmt, const VariableSet& after);
  VariableSet live_at_head(const Block& body, const VariableSet& on_exit);

  std::map<const Stmt*, VariableSet> after_;
  std::map<const Block*, VariableSet> at_start_;
  std::map<LabelId, VariableSet> after_region_;
};

}  // namespace percuda::ir
