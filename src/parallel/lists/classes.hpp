#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "src/parallel/draft.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

inline bool is_list_typed(const ir::Expr& expr) { return expr.type == ir::Type{ir::Handle::List}; }
inline bool is_boxed(const ir::Expr& expr) { return expr.type == ir::Type{ir::Handle::Boxed}; }
bool loads_item(const ir::Expr& expr);
bool stores_item(const ir::Perform& perform);
// Nothing unless the index is a constant.
std::optional<std::int64_t> constant_place(const ir::Expr& index);
// `if (a constant key's place is past the end of a hash) { make it that long }`
bool grows_record(const Stmt& stmt);

// References that one variable or one item may hold, with what the draft does through them.
struct ListClass {
  static constexpr std::int64_t any_place = -1;

  std::map<std::int64_t, std::size_t>
      parts;  // The classes of its items, by their place. One computed place merges all.
  std::vector<std::size_t> operands;
  std::vector<const ir::Perform*> makers;
  std::set<std::int64_t> stored_places;  // Of boxed items.
  std::optional<Holds> holds;
  bool is_list = false;    // Else its values are only ever boxes.
  bool is_item = false;    // It is loaded from some list.
  bool is_edited = false;  // In another way than by a store of a boxed item or by adding a key.
  bool is_shifted = false;
  bool is_stored = false;  // It is put in some list.
  bool is_compared = false;
  bool has_lookups = false;
  bool is_counted = false;  // Its keys are.
  bool holds_several_kinds = false;

  bool is_changed() const { return is_edited || !stored_places.empty(); }
  bool is_hash() const { return !makers.empty() && ir::constant_truth(*makers.front()->operands[1]) == true; }
  // Whether its makers agree on what they make.
  bool is_made_alike() const;
};

// Steensgaard's points-to analysis of a draft, which must stay as it is meanwhile.
class ListClasses {
 public:
  explicit ListClasses(const ir::Kernel& kernel);

  // Of a list or a boxed value of the draft.
  std::size_t of(const ir::Expr& value);
  std::size_t of(VariableId variable) { return find(ir::index_of(variable)); }
  const ListClass& operator[](std::size_t id) { return classes_[find(id)]; }
  // Those that are used as lists.
  std::vector<std::size_t> all();
  // The places and the classes of the items that are used as lists.
  std::map<std::int64_t, std::size_t> rows_of(std::size_t id);
  // If the statement autovivifies a reference among lists that were there before the loop: the list or the
  // variable that gets it. Else null. The analysis takes such a reference to be defined.
  ExprPtr shared_list_filled_by(const Stmt& stmt);

 private:
  std::size_t add();
  std::size_t find(std::size_t id);
  std::size_t merge(std::size_t one, std::size_t other);
  void add_part(std::size_t id, std::int64_t place, std::size_t part);
  std::size_t part_of(std::size_t id, std::optional<std::int64_t> place);
  ListClass& used(const ir::Expr& list);
  void note_holds(const ir::Expr& list, Holds holds);
  void note(const ir::Expr& expr);
  void note(const ir::Perform& perform);
  void note(const Stmt& stmt);

  const ir::Kernel& kernel_;
  std::deque<ListClass> classes_;  // The first are those of the variables.
  std::vector<std::size_t> parents_;
  std::vector<const Stmt*> autovivifications_;
};

}  // namespace percuda::parallel
