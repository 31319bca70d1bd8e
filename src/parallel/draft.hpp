#pragma once

#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "src/parallel/offload.hpp"

namespace percuda::parallel {

// Why a loop stays serial, in words for `explain`.
struct Refusal {
  std::string reason;
  bool is_dependence = false;    // Between elements, whatever the values that are not known.
  bool feeds_on_itself = false;  // A total decides whether it is added to.
};

template <class Value>
using OrRefusal = std::variant<Value, Refusal>;

// The stack of a recursion that has become a loop: see call_loop.hpp. Each label is that of a region.
struct CallStack {
  struct Frame {
    ir::LabelId saving;
    ir::LabelId restoring;
  };
  ir::LabelId whole;
  std::vector<Frame> frames;  // One for each place that has a call.
  bool frees_lists = false;   // No list that a call makes is used after it has returned.
};

// Statements of the host code on their way to becoming an offload.
struct Draft {
  // Its body is a prologue, the statements, and a Pass of each result.
  ir::Kernel kernel;
  std::vector<ir::ExprPtr> operands;  // The host's expressions.
  std::vector<Source> sources;        // By array.
  std::vector<ListPath> scratch_lists;
  std::set<ir::ArrayId> scratch_arrays;  // Only the serial last iteration writes these.
  Assumptions assumed;
  // As in an Offload.
  ListImage image;
  std::map<std::size_t, ListView> views;
  std::optional<ir::ArrayId> trial;
  // For an array that is appended to: the variable that counts its items.
  std::map<ir::ArrayId, ir::VariableId> cursors;
  // For an array of an iteration's own: the variables that are to hold its extents.
  std::map<ir::ArrayId, std::vector<ir::VariableId>> capacities;
  std::map<ir::ArrayId, std::int64_t> fixed_capacities;  // Those that do not follow from the subscripts.
  std::set<ir::ArrayId> private_lists;                   // Those that are tested against their capacities.
  std::set<ir::VariableId> private_lengths;              // Of those.
  // Lists that go into an output as soon as they are made, and only then get their items.
  std::set<ir::VariableId> rows_in_place;
  std::vector<CallStack> stacks;
  // Of the arena, if there is one: its first free slot, the first of the running call, and the first that a
  // return may free.
  struct ArenaMarks {
    ir::VariableId top;
    ir::VariableId base;
    ir::VariableId floor;
  };
  std::optional<ArenaMarks> arena;
  // Nests go by their first counter. Some have tiles for cells, and some have a block's threads as their last
  // axis.
  std::set<ir::VariableId> coarse_nests;
  std::map<ir::VariableId, int> threads_of_nests;

  ir::ArrayId add_array(std::string name, Storage storage, int rank, Source source = {});
  ir::ArrayId add_private_array(std::string name, Storage storage, int rank, int sized_axes);
  ir::ExprPtr add_operand(const ir::ExprPtr& host_value, std::string name, ir::Range range);
  template <class Kind>
  Kind* source_of(ir::ArrayId array) {
    return std::get_if<Kind>(&sources[ir::index_of(array)]);
  }
  // Of an output.
  bool has_lengths_of_rows(ir::ArrayId array) const;
  // As the program spells it, or "a value" for a temporary.
  std::string name_of(ir::VariableId variable) const;
};

}  // namespace percuda::parallel
