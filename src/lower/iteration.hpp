#pragma once

#include <string>
#include <vector>

#include "src/lower/context.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {

// Goes through a list that is in pieces.
class Iteration {
 public:
  explicit Iteration(Lowering& all);

  // With `is_live`, an array is followed as the body changes its length.
  void for_each(Pieces pieces, const std::string& name, const EachItem& body, bool is_live = false);

  // The `for`, or each `map`, `grep` or the like, that the next loop stands for.
  const std::vector<Span>& sites() const { return sites_; }
  [[nodiscard]] Restore<std::vector<Span>> standing_for(std::vector<Span> sites) {
    return {sites_, std::move(sites)};
  }
  // Meanwhile the loops only fill a list of aliases.
  [[nodiscard]] Restore<bool> listing_aliases() { return {lists_aliases_, true}; }

 private:
  Piece pairs_of(const Piece& hash);
  void hold(Pieces& pieces);
  ExprPtr loop_variable_for(const ExprPtr& item, const std::string& name);
  void count_through(const Piece& piece, const std::string& name, const EachItem& body, bool is_live);

  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Containers& containers_;
  MoveGuards& moves_;
  PieceLists& piece_lists_;

  std::vector<Span> sites_;
  bool lists_aliases_ = false;
};

}  // namespace percuda::core
