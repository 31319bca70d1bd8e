#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

using VariableSet = std::set<VariableId>;

// The variables whose present value some path may still read.
class Liveness {
 public:
  // `live` are those that are read after the block. A jump out of it leads to where none is.
  explicit Liveness(const Block& body, const VariableSet& live = {});

  const VariableSet& after(const Stmt& stmt) const { return after_.at(&stmt).as_set(); }
  const VariableSet& at_start_of(const Block& block) const { return at_start_.at(&block).as_set(); }

 private:
  using Bits = std::vector<std::uint64_t>;  // By variable. The last word is not zero.

  // Most are never asked for, and so never become sets.
  struct Point {
    Bits live;
    mutable std::optional<VariableSet> set;

    const VariableSet& as_set() const;
  };

  void enter(const Block& block, Bits& live);
  void enter(const Stmt& stmt, Bits& live);
  Bits live_at_head(const Block& body, const Bits& on_exit);

  std::unordered_map<const Stmt*, Point> after_;
  std::unordered_map<const Block*, Point> at_start_;
  std::map<LabelId, Bits> after_region_;
};

}  // namespace percuda::ir
