#pragma once

// What the paralleliser makes of a loop, and all that the runtime needs to run it.
//
// The host code passes its operands and asks for the offload. If the runtime accepts, it runs the control
// code, which tests the guards, sizes the buffers, launches the parts and passes back the results. Lists are
// packed into dense arrays, and changed only once all has gone well. So after any failure, a failed guard
// included, the host can still run the serial loop, which then meets what perl would.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "src/analysis/work.hpp"
#include "src/ir/ir.hpp"

namespace percuda::parallel {

using Holds = ir::ListClass::Holds;

// A list that is an operand, or that is reached from one through these fields of hashes.
struct ListPath {
  std::size_t operand;
  std::vector<std::int64_t> fields;
  bool operator==(const ListPath&) const = default;
};

// Each of these says where an array of an offload comes from.

// It is zeros, in its own shape if it has one, and else in the one that the control code allocates.
struct Temporary {};

struct TypedArray {
  ir::ArrayId host;
};

// A variable that holds a typed array, or a row of one with this rank.
struct TypedOperand {
  std::size_t operand;
  int rank;
};

// A list and its rows, as one rectangle. A boxed item takes two elements, along one more axis.
struct PackedList {
  struct Level {
    // Its lists may differ in length and may grow. They are padded with holes, and end at their last item.
    bool is_padded = false;
    Holds holds = Holds::Lists;
  };
  ListPath list;
  std::vector<Level> levels;
  bool has_items = true;  // If not, only its lengths are read.
  bool gets_holes = false;
  bool is_filled =
      false;  // If it starts empty, the loop stores each item that it makes room for, and loads none.
  // Holes are packed as zeros, and stay holes unless they change or this array marks them.
  std::optional<ir::ArrayId> updated;
};

// Items that go at the end of a list, or new rows that go there or at their own indices.
struct ListOutput {
  ListPath list;
  Holds holds;  // Of the items, or of the rows' items.
  bool appends;
  std::optional<ir::ArrayId> lengths;  // For rows: one more than each one's length, or zero for none.
  bool gets_holes = false;
};

// The lists that the loop only reads, whatever their shapes, as three arrays with the same slots.
//
// A reference is the slot of a list's header, or zero for undef. The header's word is the length, its tag is
// that of the reference, and the items follow it. An integer or a reference is a word, a fraction is a
// number, and a boxed item has all three.
struct ListImage {
  enum class Plane { Words, Numbers, Tags };
  static constexpr Storage storage_of(Plane plane) {
    return plane == Plane::Words ? Storage::I64 : plane == Plane::Numbers ? Storage::F64 : Storage::I8;
  }

  static constexpr std::int64_t first_root = 1;  // Each root is a boxed item.
  static constexpr std::int64_t most_slots = (std::int64_t{1} << 30) - 1;
  static constexpr std::int64_t bias = std::int64_t{1} << 45;  // Of the word of a boxed reference.
  // With `has_keys`, a hash has these words before its header: how many keys it has, and where their table
  // is.
  static constexpr std::int64_t count_before_header = 1;
  static constexpr std::int64_t table_before_header = 2;

  std::vector<ListPath> roots;
  std::set<std::int64_t> followed_fields;  // References elsewhere in a hash lead nowhere.
  bool follows_all_fields = false;
  bool has_keys = false;
  std::int64_t least_places = 0;  // Of a hash.
  // So the records that have views must not be reached in any other way.
  bool may_read_stored_fields = false;
};

struct ImagePlane {
  ListImage::Plane plane;
};

// The temporaries through which the runtime and a loop share the keys of a hash that the loop may add to.
//
// A cell that meets a key which is not in the table logs it, and uses a spare place. The runtime then adds
// the logged keys, and runs the loop again.
struct KeyArrays {
  // In the log, a string is twice its word plus one, and an integer is twice its sum with this.
  static constexpr std::int64_t integer_bias = std::int64_t{1} << 60;

  ir::ArrayId table;
  ir::ArrayId new_keys;
};

// A list that the runtime makes for the loop, and copies back afterwards: one field of each record of an
// array, or the values of a hash. What is missing is a hole.
struct ListView {
  ListPath base;
  std::optional<std::int64_t> field;
  Holds holds;
  std::optional<KeyArrays> keys;
};

using Source = std::variant<Temporary, TypedArray, TypedOperand, PackedList, ListOutput, ImagePlane>;

// Null unless the array is the items of one list of numbers.
const ListPath* list_of_vector(const Source& source);

// What a loop's plan takes for granted. Where that proves false, the runtime has the loop planned again.
struct Assumptions {
  std::int64_t room = 64;  // For the items of a list that an iteration makes.
  int depth = 32;          // Of recursion.
  bool has_rectangles = true;
  bool has_small_items = true;  // In the lists of integers that an iteration makes.
  // No runtime will be there, so the plan may use only rectangles, and makes what room it can at once.
  bool is_final = false;

  // Nothing if there is no more to allow.
  std::optional<Assumptions> without(Guess guess) const;
  bool operator==(const Assumptions&) const = default;
};

// Where a plan that was made again finds an operand, among those of the first.
struct OperandSource {
  std::size_t place;
  bool is_length = false;  // Of the list there.
};

// A kernel that the control code launches: a grid, or serial code around grids that a GPU runs as one.
struct Part {
  ir::Kernel kernel;
  std::vector<ir::ArrayId> arrays;  // What each of the kernel's is among the offload's.
};

struct Offload {
  enum class Kind { Loop, Search, TimeLoop, Sort };

  Kind kind = Kind::Loop;
  std::vector<ir::Array> arrays;
  std::vector<Source> sources;  // By array.
  // The loop empties these first and works on copies, so it must not reach them in any other way.
  std::vector<ListPath> scratch_lists;
  ListImage image;
  std::map<std::size_t, ListView> views;  // By the operand that stands for each.
  // With views of hashes: two integers. The loop runs no more iterations than the first, and sets the second
  // to how many it has. So the runtime can look for keys in a few of them.
  std::optional<ir::ArrayId> trial;

  Assumptions assumed;
  std::function<std::optional<Offload>(const Assumptions&)> replan;
  std::vector<OperandSource> operand_sources;  // Empty for the first plan.
  // It has only scalars, and uses the arrays through routines. Each input's position is that of its operand.
  ir::Kernel control;
  std::vector<Part> parts;
  std::size_t operands = 0;
  std::size_t results = 0;
  // These say whether the serial loop can start again after a typed array has been written in place, and has
  // to.
  bool reads_what_it_writes = false;
  bool writes_lists = false;
  bool may_fail_after_writing = false;  // In the control code.
  bool needs_serial_errors = false;     // Only the serial loop can tell what even an ordinary failure means.
  bool has_inner_offload = false;
  bool is_only_for_cpu = false;  // On a GPU, the offload that the host tries next does as well.

  // A nest takes milliseconds to plan, so that waits until its work repays it. Till then it has no control
  // code and no parts, and its sketch is the loops as they are written. This gives the plan, if there is one.
  std::function<std::optional<Offload>()> deferred;

  // For the cost model: one pass over the iterations, with the control code's inputs and the arrays above.
  ir::Kernel sketch;
  // Of a nest that is reordered. Its sketch counts the launches, but takes skewed tiles for full.
  std::optional<ir::Kernel> as_written;
  int passes = 1;
  std::optional<double> flat_operations;  // Of an iteration, unless it has loops.
};

// `size` is the host's guess at the iterations.
ir::Work work_of(const Offload& offload, const ir::CallShape& call, std::int64_t size);

// Of a nest that is not planned yet.
struct NestSize {
  double stores = 0;  // In its text.
  double width = 0;   // The iterations within one of the outermost loop.
};
NestSize size_of(const Offload& nest, const ir::CallShape& call);

// Its arrays by number, its control code and its parts.
std::string to_string(const Offload& offload);

}  // namespace percuda::parallel
