#pragma once

// What one thread of a block does under a schedule: its loops, its barriers and its use of shared memory,
// around blocks of the typed tree. All threads of the block run the same steps.
//
// A variable is in scope from the step that declares it to the end of that list of steps, and an inner list
// may declare it again. Between two barriers, no thread reads shared memory that another writes.

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::schedule::skeleton {

using ir::ExprPtr;
using ir::VariableId;

enum class BufferId : std::uint32_t {};
enum class StreamId : std::uint32_t {};

struct Buffer {
  std::string name;
  ir::Type type;
  std::vector<int> shape;
  // Unless each thread has its own. Shared buffers of different turns are in the same memory.
  std::optional<int> shared_turn;
};

struct Element {
  BufferId buffer;
  std::vector<ExprPtr> subscripts;
  ExprPtr slab;  // If not null, it goes before the others, and is the same for all threads.
};

// Two slabs of shared memory, through which the elements of one load pass. See pc::Stream.
struct Stream {
  ir::ArrayId array;
  ir::Primitive held;
  int lanes;
  int own;
  bool runs_along_trips;
  bool is_certain;
};

struct Step;
using Steps = std::vector<Step>;

// ---- These declare variables. ----

// With no value, it starts as zero.
struct Let {
  VariableId variable;
  ExprPtr value;
  bool is_constant = true;
};

// What is computed from it may be negative only on the way to a mask.
struct ThreadNumber {
  VariableId variable;
};

// The block's number along each axis of the grid. If the condition holds, the last two are dealt out so that
// each multiprocessor gets an equal part of a triangle.
struct BlockNumbers {
  std::vector<VariableId> variables;
  ExprPtr by_diagonal;
};

// The variable has the element's value; or, if it is written, stands for the element.
struct Bind {
  VariableId variable;
  Element element;
  bool is_written = false;
};

// ---- One thread's own work ----

// Declares a buffer of the thread's, with zeros in it.
struct Allocate {
  BufferId buffer;
};

struct Set {
  VariableId variable;
  ExprPtr value;
};

struct Put {
  Element element;
  ExprPtr value;
};

// Errors from here on are those of the cell that the grid's counters name.
struct NameCell {};

// The code has variables of its own, but for the kernel's inputs, the grid's counters and those `given`. If
// it fails, or is told to stop, the thread ends.
struct Run {
  ir::Block code;
  std::set<VariableId> given;
};

// ---- Control ----

// From zero. With no `unrolling`, that is left to the compiler.
struct Repeat {
  VariableId counter;
  ExprPtr count;
  std::optional<int> unrolling;
  Steps body;
};

struct While {
  ExprPtr condition;
  Steps body;
};

struct Branch {
  ExprPtr condition;
  Steps then;
  Steps otherwise;
};

// What would end the thread ends only these steps.
struct Attempt {
  Steps body;
};

struct EndThread {};

// ---- These are barriers, to which all threads of the block must come. ----

struct Barrier {};

// Declares whether the condition holds for any thread.
struct Vote {
  VariableId variable;
  ExprPtr condition;
};

// Gives each variable the least or the greatest value that it has in any thread. See pc::share_trips.
struct ShareTrips {
  VariableId begin;
  VariableId end;
  VariableId common_begin;
  VariableId common_end;
};

// Ends all threads if the host has asked for that. It looks when `trips` is zero, and seldom afterwards, so
// it keeps no accesses apart.
struct StopTogether {
  ExprPtr trips;
};

// ---- Streams ----

// The offsets are for the tile's first cell and trip. The last two are null if all cells load the same.
struct Open {
  StreamId stream;
  ExprPtr size;
  ExprPtr first;
  ExprPtr per_trip;
  ExprPtr per_cell;
  ExprPtr last_cell;
};

// Starts to load that many trips into registers, or with null a whole slab.
struct Fetch {
  StreamId stream;
  ExprPtr trips;
};

// Writes them to a slab. If `prepared` is not null, that is written for each, and reads it as `loaded`.
struct Publish {
  StreamId stream;
  ExprPtr slab;
  VariableId loaded;
  ExprPtr prepared;
};

// Reads one trip's elements for the cells of a lane.
struct Take {
  StreamId stream;
  ExprPtr slab;
  ExprPtr trip;
  ExprPtr lane;
};

// Declares the element of one of those cells: as it was last taken, or else straight from that place. If the
// stream holds a wider type, the variable is read only to be converted to that.
struct Pick {
  VariableId variable;
  StreamId stream;
  ExprPtr cell;
  std::optional<Take> from;
};

// Adds the products of eight trips to the sums, on the tensor cores.
struct AddProducts {
  BufferId sums;
  ExprPtr factor;
  Take by_row;
  Take by_column;
};

struct Step {
  std::variant<Let, ThreadNumber, BlockNumbers, Bind, Allocate, Set, Put, NameCell, Run, Repeat, While,
               Branch, Attempt, EndThread, Barrier, Vote, ShareTrips, StopTogether, Open, Fetch, Publish,
               Take, Pick, AddProducts>
      node;
};

struct Skeleton {
  ir::Kernel kernel;        // With the skeleton's variables.
  int resident_blocks = 0;  // If it is not zero, so many must have room in a multiprocessor's registers.
  bool threads_share_cells = false;  // One may load what another has stored in the call's arrays.
  std::vector<Buffer> buffers;
  std::vector<Stream> streams;
  Steps steps;
};

// Throws Code::Internal if it breaks a rule of this file, or of ir.hpp.
void verify(const Skeleton& skeleton);

}  // namespace percuda::schedule::skeleton
