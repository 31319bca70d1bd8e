#pragma once

// What a loop does with lists: which of them each variable may hold, and how each list is used.

#include <map>
#include <optional>
#include <set>

#include "src/parallel/draft.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// A list that was there before the loop, with its rows.
struct SharedList {
  struct Level {
    bool may_grow = false;
    bool is_rigid = false;  // The loop sees its lengths, or which of its rows exist.
    std::optional<Holds> holds;
  };

  ListPath path;
  std::string name;
  std::vector<Level> levels{1};
  bool is_read = false;  // In any way but for being appended to or given new rows.
  bool is_appended_to = false;
  bool gets_rows_by_index = false;
  std::optional<Holds> output;  // What is appended, or what the new rows hold.
  bool gets_rows = false;

  bool is_padded(std::size_t depth) const;
};

// A list that each iteration makes for itself.
struct PrivateList {
  std::string name;
  std::optional<Holds> holds;
};

struct ListPlace {
  std::set<std::size_t> shared;  // If there are several, it is a row of one of them at this depth.
  std::size_t depth = 0;
  std::optional<std::size_t> own;
  bool operator==(const ListPlace&) const = default;
};

// `if (index is past the end of list) { make it reach that far }`
struct Growth {
  ExprPtr list;
  ExprPtr index;
};
std::optional<Growth> as_growth(const Stmt& stmt);

// `if (a reference is undef) { give it an empty list }`
struct Autovivification {
  ExprPtr is_defined;
  Holds holds;
  std::optional<Growth> place;  // If the reference is an element.
  ExprPtr row;                  // That element.
};
std::optional<Autovivification> as_autovivification(const ir::Kernel& kernel, const Stmt& stmt);

bool is_append(const ir::Perform& splice);
bool replaces_all(const ir::Perform& splice);
// The two lists of a MayBeSame.
std::optional<std::pair<ExprPtr, ExprPtr>> as_identity_test(const ir::Expr& expr);

class ListUses {
 public:
  // Looks at the body of the draft's kernel from `first` on. Without `may_grow`, every list is rigid.
  ListUses(const Draft& draft, std::size_t first, bool may_grow);

  const std::optional<Refusal>& refusal() const { return refusal_; }
  const std::vector<SharedList>& shared() const { return shared_; }
  const std::vector<PrivateList>& own() const { return own_; }
  // Nothing for a list that is always undef, or that is inside a boxed item at no fixed place.
  std::optional<ListPlace> place_of(const ir::Expr& list);
  bool is_padded(const ListPlace& place) const {
    return !place.own && shared_[*place.shared.begin()].is_padded(place.depth);
  }
  Holds holds_of(const ListPlace& place) const;

 private:
  std::optional<ListPlace> place_in_box(const ir::Expr& boxed);
  ListPlace root(ListPath path, const std::string& name);
  void find_places(const Block& block);
  void assign_place(VariableId variable, const ListPlace& place);
  void note_block(const Block& block, std::size_t first = 0);
  void note_growth(const Growth& growth, bool is_stored_to);
  ExprPtr note_splice(const ir::Perform& splice);
  void note_routine(const ir::Perform& perform);
  void note_output(const ListPlace& target, const ExprPtr& item);
  void note_expr(const ir::Expr& expr);
  void note_items(const ListPlace& place, Holds holds);
  template <class Change>
  void change_level(const ListPlace& place, const Change& change);
  void check_conflicts();
  void refuse(std::string reason);
  std::string name_of(const ListPlace& place) const;

  const Draft& draft_;
  const ir::Kernel& kernel_;
  std::vector<SharedList> shared_;
  std::vector<PrivateList> own_;
  std::map<VariableId, ListPlace> places_;
  std::multimap<VariableId, ExprPtr> boxes_;  // What is assigned to each boxed variable.
  bool has_grown_ = false;
  std::optional<Refusal> refusal_;
};

}  // namespace percuda::parallel
