#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// One direction of a patch.
struct Side {
  std::optional<std::size_t> axis;  // A grid of one dimension has no rows.
  ir::VariableId counter{};
  ir::VariableId within{};  // Counts the cells from the patch's first.
  int cells = 1;
};

// The elements of an array that a patch uses: lines of neighbours in memory, which a thread holds in
// registers.
struct Window {
  ir::ArrayId array;
  Polynomial first;        // The offset of its first element, with the counters at the patch's first cell.
  Polynomial pitch;        // From one line to the next.
  int step = 1;            // Along a line, from one cell's elements to the next one's.
  bool is_turned = false;  // Its lines run down the patch, as in a transposition.
  int lines = 1;
  int length = 1;
  int chunk = 1;  // The elements that one instruction moves.
  bool is_loaded = false;
  bool is_stored = false;
  ir::ArrayId copy{};  // The local array that the interior uses in its place.
};

// A short last extent that is taken for a constant, as the 3 of an image's colours.
struct Record {
  Atom extent;
  std::int64_t length;
};

// Sorts a body's accesses into windows, and then turns them to the windows' copies.
class Windows {
 public:
  // Takes the accesses of the kernel's body, which has no loop. One that fits no window stays as it is.
  Windows(ir::Kernel& kernel, const Values& values, Side row, Side column);

  // The windows of the first cell. The caller may set their chunks, and start them earlier.
  std::vector<Window>& of_one_cell() { return windows_; }
  const std::vector<Record>& records() const { return records_; }
  // Returns the windows of a whole patch, each a whole number of chunks long.
  std::vector<Window> redirect_accesses() &&;

 private:
  struct Spot {
    std::size_t window;
    int line;
    int element;
  };

  void note_record(const ir::Expr& row, const ir::Expr& index);
  std::optional<Place> place(const ir::Expr& row, const ir::Expr& index) const;
  std::optional<Window> window_at(const Place& place) const;
  std::optional<Spot> spot_of(const ir::Expr& row, const ir::Expr& index) const;
  bool cover(const ir::Expr& row, const ir::Expr& index, bool is_store);
  std::set<int> surely_stored(std::span<const ir::Stmt> block, std::size_t window) const;
  bool can_be_stored_whole(std::size_t window) const;
  std::vector<ir::ExprPtr> subscripts_in_copy(const Spot& spot) const;

  ir::Kernel& kernel_;
  const Values& values_;
  Side row_;
  Side column_;
  ir::VariableSet fixed_;
  std::vector<Record> records_;
  std::vector<Window> windows_;
};

}  // namespace percuda::schedule
