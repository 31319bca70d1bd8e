#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "src/core/core.hpp"
#include "src/specialise/kind.hpp"
#include "src/specialise/signature.hpp"

namespace percuda::specialise {

using Holds = ir::ListClass::Holds;

// What is known of a plain kernel's lists and hashes, in classes by where they are made. A class takes the
// narrowest storage for all that is put in it, so this only grows from one round of typing to the next.
//
// The methods take the kind of a reference, whose sort is List or Hash. A `field` is the place of a constant
// key.
class ListTable {
 public:
  using Field = std::optional<std::size_t>;

  // A double among the arguments' items is of the sort `fractions`.
  ListTable(const core::Kernel& source, ir::Kernel& kernel, const std::vector<ListShape>& shapes,
            Sort fractions);

  Kind of_shape(std::size_t shape) const { return reference_to(static_cast<ListId>(shape)); }
  Kind made_at(const core::Expr& site, bool is_hash);
  // A list whose items are only handed to the caller.
  Kind returned();
  // The classes among those of any kind that are of this sort.
  Kind narrowed(const Kind& kind, Sort sort) const;

  // Classes that one reference may have are given the same content, so that they are stored alike.
  Kind content(const Kind& list, Field field = {});
  Holds holds(const Kind& list);
  bool is_returned(const Kind& list) const {
    return !list.lists.empty() && facts_of(list.lists[0]).is_returned;
  }
  // Of the typed arrays whose rows they may stand for, and nothing for a Perl array.
  std::set<std::optional<Storage>> types_of(const Kind& list) const;
  // The type whose store rule holds, if they stand for rows of a typed array.
  std::optional<Storage> stored_as(const Kind& list, Span span) const;
  // Whether they, or their rows at any depth, may.
  // A row that is filled in within a typed array has its type.
  void pass_on_store_rule(const Kind& list, const Kind& new_row);
  bool has_store_rule(const Kind& list) const;

  void note_content(const Kind& list, Kind content, Field field = {});
  // The fields that every hash of this new class has from the start.
  void note_fields(const Kind& hash, std::set<std::size_t> fields);
  // The hash may lose a field, or all of them.
  void note_removal(const Kind& hash, Field field);
  // Whether no such hash lacks the field.
  bool always_has(const Kind& hash, Field field) const;
  // Whether some class among them is made with the field.
  bool some_class_has(const Kind& hash, Field field) const;
  // Whether every such hash has a place for it, if only to say that it is missing.
  bool has_place_for(const Kind& hash, Field field) const;
  // Under keys that are computed, which may turn out to be any field's.
  void note_pairs(const Kind& hash, const Kind& content);
  bool has_computed_keys() const { return has_computed_keys_; }
  // Whether undef is only ever a hole in such a list.
  bool has_only_holes(const Kind& list) const;
  void note_entries(const Kind& hash, const Kind& source);
  // Some of its items may be aliases, whose values are in such cells.
  void note_aliases(const Kind& list, const Kind& cells);
  // A kind with no classes if it has no aliases.
  Kind cells_of(const Kind& list) const;
  // The class of the cells that this place makes for items of such lists.
  Kind cells_made_at(const core::Expr& site, const Kind& list);
  // Of the typed arrays whose elements the cells may be tied to.
  std::set<Storage> ties_of(const Kind& cells) const;
  void note_holes(const Kind& list);
  void note_write(const Kind& list);
  // It may be blessed into the class that has this word, or with none into any.
  void note_class(const Kind& list, std::optional<std::uint64_t> name);
  // The word of the one class that all such lists have, which is 0 if they are no objects.
  std::optional<std::uint64_t> sole_class(const Kind& list) const;
  // Of those that sole_class does not know, the code then reads the class.
  void note_class_read(const Kind& list);
  bool is_class_needed(const Kind& list);
  // As far as the last round of typing knew.
  bool is_handed_back(const Kind& list);
  // How many dimensions the typed arrays have that they stand for, or else 0.
  int rank_of_typed(const Kind& list) const;
  // The items of this list are among what the kernel returns.
  void note_returned_items(const Kind& list) { returned_from_.insert(list.lists.begin(), list.lists.end()); }
  // The kinds of the items that the caller gets to see in lists: those that are returned, or given and
  // changed.
  std::vector<Kind> handed_back() const;
  std::vector<ListId> handed_back_classes() const;

  // Whether anything has been learnt since the last call.
  bool take_growth();

 private:
  struct Facts {
    bool is_hash = false;
    bool is_returned = false;
    std::optional<Storage> stored_as;
    Kind items;
    std::map<std::size_t, Kind> fields;
    std::optional<std::set<std::size_t>> sure_fields;
    bool is_given_undef = false;
    std::set<std::optional<std::uint64_t>> classes;  // As note_class takes them.
    bool is_class_read = false;
    bool is_handed_back = false;
    bool was_thought_kept = false;  // Some code relies on its not being handed back.
    std::set<ListId> cells;
    std::set<Storage> ties;  // Of a cell.
  };

  ListId add(Facts facts);
  Facts& facts_of(ListId id) { return facts_[ir::index_of(id)]; }
  const Facts& facts_of(ListId id) const { return facts_[ir::index_of(id)]; }
  Kind reference_to(ListId id) const {
    return {.sort = facts_of(id).is_hash ? Sort::Hash : Sort::List, .lists = {id}};
  }
  Kind kind_of(const Contents& contents) const;
  Kind content_of_cell(ListId cell) const;
  void widen(ListId id, const Kind& content, Field field);

  ir::Kernel& kernel_;
  std::vector<Facts> facts_;
  std::map<const core::Expr*, ListId> sites_;
  std::size_t constant_keys_;
  Field class_field_;  // It is none of a hash's values.
  std::size_t shapes_;
  Sort fractions_;
  std::set<ListId> returned_from_;
  bool has_computed_keys_ = false;
  bool grew_ = false;
};

}  // namespace percuda::specialise
