#pragma once

#include <map>

#include "src/parallel/lists/boxes.hpp"
#include "src/parallel/lists/layouts.hpp"

namespace percuda::parallel {

// Gives a draft its views: lists of their own for a field of records, or for the values of a hash.
class Views {
 public:
  Views(Draft& draft, ListClasses& classes, const Layouts& layouts);

  // The list that stands for this item of a list of this class, or null.
  ExprPtr list_for(std::size_t id, const ir::Expr& index);
  ExprPtr values_of(std::size_t hash) { return view(hash, std::nullopt).list; }
  BoxParts load(const ExprPtr& list, const ExprPtr& index) const;
  Block store(const ExprPtr& list, const ExprPtr& index, const BoxParts& item, Span span) const;

  // As PlaceInTable gives it.
  ExprPtr place_of_key(std::size_t hash, const ExprPtr& pool, const ExprPtr& key);
  // In place of adding a key: notes it for the runtime, and gives the view's spare place.
  Block log_key(std::size_t hash, const BoxParts& key, VariableId place, Span span);

  const std::optional<Refusal>& refusal() const { return refusal_; }

 private:
  using Subject = std::pair<std::size_t, std::optional<std::int64_t>>;  // A class, and a field of records.

  struct Made {
    ExprPtr list;
    std::size_t operand;
  };

  void note_store(const ir::Perform& store, const std::multimap<VariableId, ExprPtr>& values);
  const Made& view(std::size_t id, std::optional<std::int64_t> field);
  Holds holds_of(const ir::Expr& list) const;

  Draft& draft_;
  ListClasses& classes_;
  const Layouts& layouts_;
  std::map<Subject, Holds> holds_;
  std::map<Subject, Made> made_;
  ExprPtr pool_;
  std::optional<Refusal> refusal_;
};

}  // namespace percuda::parallel
