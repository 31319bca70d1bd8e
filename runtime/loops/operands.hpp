#pragma once

#include <map>
#include <variant>

#include "runtime/loops/lending.hpp"
#include "runtime/loops/loop_call.hpp"
#include "src/loops/dependence.hpp"

namespace percuda::loops {

struct TextWord {
  std::uint64_t word;
};
// What the inputs of a plan's kernels hold.
using Frame = std::map<VariableId, std::variant<Scalar, TextWord, Dense>>;

// Thrown where an offer turns out not to be safe, or not to suit a grid. The host has seen no change.
struct Declined {};

// The values that the host has passed with an offer, and the arrays among them as they are lent to a grid.
class Operands final : public Values {
 public:
  Operands(LoopCall& call, std::size_t plan);

  std::optional<std::int64_t> extent(VariableId array, std::size_t depth) override;
  Scalar element(VariableId array, std::span<const std::int64_t> indices) override;
  bool rounds_as_perl() const override;

  // Null for a variable that the plan has made up.
  pc::Operand* find(VariableId variable) const;
  pc::Operand& threshold() const { return call_.operands[variables_.size()]; }
  bool is_on_gpu() const;
  // How many elements its lists seem to have, and how long lending them would take.
  std::pair<double, double> cost_of_lending() const;

  // Throws Declined if an array is no rectangle of numbers, or if one that is written has another name too.
  void lend(const Geometry& geometry, Frame& frame);
  const Variables& padded() const { return padded_; }
  bool has_lists() const { return !lists_.empty(); }
  // Throws Declined if a list cannot hold what the grid has left for it.
  void check_results(const Frame& frame) const;
  // False if the heap has failed.
  [[nodiscard]] bool hand_back(const Frame& frame);

 private:
  // Memory that the loop uses under one name.
  struct Claim {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool is_written;
  };

  Scalar given(VariableId variable) override;
  pc::List* list_of(VariableId variable) const;
  std::optional<TypedView> view_of(VariableId variable) const;
  std::size_t rank_of(VariableId array, const pc::List& list) const;
  runtime::Shape padded_shape(VariableId array, const Inventory& found, const Geometry& geometry) const;
  Dense lend_list(VariableId array, pc::List& list, const Geometry& geometry);
  Dense lend_typed(const TypedView& view, bool is_written);
  void claim(const pc::List& list, bool is_written);
  void refuse_overlaps();

  LoopCall& call_;
  const Plan& plan_;
  const std::vector<VariableId>& variables_;
  std::vector<Claim> claims_;
  std::map<VariableId, pc::Holds> lists_;  // Those that are lent, with what holds their numbers.
  Variables padded_;
};

}  // namespace percuda::loops
