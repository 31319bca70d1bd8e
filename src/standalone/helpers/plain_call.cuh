#pragma once

// What the host code of a plain kernel needs.

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>

#include "src/prelude/array.hpp"
#include "src/prelude/boxed.hpp"
#include "src/standalone/helpers/call.cuh"

namespace pc {

// A compiler may not fuse this with a sum.
template <class Real>
Real rounded_product(Real left, Real right) {
#ifdef __FP_FAST_FMA
  const volatile Real product = left * right;
#else
  const Real product = left * right;
#endif
  return product;
}

// The numbers of a list and of its rows.
struct Rectangle {
  std::vector<std::int64_t> shape;
  std::vector<double> items;
};

// Room on the host for a caller's array that is on the GPU. Most calls never touch it, and mapping it takes
// longer than a launch. So each thread keeps a few untouched blocks, which are only addresses.
class HostRoom {
 public:
  explicit HostRoom(Buffer& array) : array_(array) {
    auto spare = spares().extract(array.bytes());
    block_.reset(spare ? spare.mapped().release() : new (std::nothrow) char[array.bytes()]);
    array.place_on_host_at(block_.get());
  }

  ~HostRoom() {
    if (!block_ || array_.was_fetched) return;
    if (spares().size() == 16) spares().clear();
    spares().emplace(array_.bytes(), std::move(block_));
  }

 private:
  static std::multimap<size_t, std::unique_ptr<char[]>>& spares() {
    thread_local std::multimap<size_t, std::unique_ptr<char[]>> blocks;
    return blocks;
  }

  const Buffer& array_;
  std::unique_ptr<char[]> block_;
};

class PlainCall : public Call {
 public:
  int idle_launches = 0;  // Of loops that were too short to repay them.

  using Call::Call;

  // The arrays are numbered in the order of the parameters.
  Buffer& argument(int number) { return *std::next(arguments_.begin(), number); }

  // Where serial code sees the array. A call that does not wait uses no element, and so needs no memory on
  // the host: any range of addresses that is the array's own will do.
  u64 address_of(Buffer& array) {
    if (waits && array.given && !array.has_host_address()) rooms_.emplace_back(array);
    if (waits) return reinterpret_cast<u64>(array.host_address());
    const auto found =
        std::find_if(arguments_.begin(), arguments_.end(), [&](Buffer& other) { return &other == &array; });
    return u64(std::distance(arguments_.begin(), found) + 1) << 48;
  }

  // For serial code, which must `fetch` the array before it uses an element.
  template <class Element, int Rank, class Index>
  Array<Element, Rank, Index> view(int number) {
    Array<Element, Rank, Index> array{reinterpret_cast<Element*>(address_of(argument(number))), {}, 0};
    std::copy_n(argument(number).shape.begin(), Rank, array.extent);
    return array;
  }

  bool fetch(int number, bool for_writing) {
    return require(waits || argument(number).bytes() == 0,
                   "with these arguments a loop must run on the host, so use the launcher that waits") &&
           argument(number).fetch(for_writing);
  }

  // The array that has this element of serial code's. Null unless there is just one.
  Buffer* array_holding(Boxed element) {
    Buffer* found = nullptr;
    for (Buffer& array : arguments_) {
      if (element.bits - address_of(array) >= array.bytes()) continue;
      if (found) return nullptr;
      found = &array;
    }
    return found;
  }

  // Whether a loop of so many operations is over on the host before a launch would start.
  bool is_too_short(double operations) const {
    const auto is_away = [](const Buffer& array) { return array.is_only_on_device(); };
    return waits && operations < 4000 && std::none_of(arguments_.begin(), arguments_.end(), is_away);
  }

  template <class... Values>
  void die(const char* message, Values... values) {
    const FaultValue packed[] = {fault_value(values)..., {}};
    require(false, in_words(message, packed));
  }

  // Adds a value to those that the kernel returns.
  void give(Boxed value, Rectangle items = {}) { returned_.emplace_back(value, std::move(items)); }

  template <class Result>
  void put_array(size_t position, Result* result) {
    if (!result) return;
    *result = {};
    if (error() || position >= returned_.size()) return;
    const auto& [shape, items] = returned_[position].second;
    result->rank = int(shape.size());
    std::copy(shape.begin(), shape.end(), result->extents);
    result->elements =
        static_cast<double*>(items.empty() ? nullptr : std::malloc(items.size() * sizeof(double)));
    if (require(items.empty() || result->elements, "out of memory for a result"))
      std::copy(items.begin(), items.end(), result->elements);
  }

  // Stores a returned value, which is zero if it is undef or missing.
  template <class Result>
  void put_result(size_t position, Result* result, int* is_defined = nullptr) {
    const Boxed value = position < returned_.size() ? returned_[position].first : box_undef();
    if (!require(std::is_pointer_v<Result> || value.tag <= Tag::Text || value.tag >= Tag::Undef,
                 "a result is an array, and no number"))
      return;
    if (is_defined) *is_defined = value.tag < Tag::Undef;
    if (!result) return;
    if constexpr (std::is_pointer_v<Result>) {
      Buffer* const array = array_holding(value);
      const u64 offset = array ? value.bits - address_of(*array) : 0;
      *result = array ? reinterpret_cast<Result>(array->given + offset) : nullptr;
    } else if constexpr (is_fraction<Result>) {
      *result = value.tag <= Tag::Fraction ? unbox_fraction(value) : 0;
    } else {
      const i128 whole = value.tag < Tag::Fraction ? unbox_integer(value) : 0;
      if (require(Result(whole) == whole, "the result does not fit its type")) *result = Result(whole);
    }
  }

 private:
  std::vector<std::pair<Boxed, Rectangle>> returned_;
  std::list<HostRoom> rooms_;
};

// One run of a parallel loop on the GPU. Unless it is committed, it leaves all so that serial code can run
// the loop from its start, and meet what perl would. Where that cannot be, the call keeps its error.
class Attempt {
 public:
  PlainCall& call;

  // `iterations` is how many the loop seems to have.
  Attempt(PlainCall& whole, i64 iterations) : call(whole), iterations_(double(iterations)) {}
  Attempt(const Attempt&) = delete;

  ~Attempt() {
    if (is_committed_) return;
    if (has_changed_for_good_) call.require(false, "a parallel loop has failed halfway");
    if (has_changed_for_good_ || !call.recover()) return;
    // A launch that has not been looked at must not leave its error to a later one.
    if (!went_well() && !call.recover()) return;
    for (auto [array, backup] : backups_)
      call.copy(array->to_write<char>(), backup->to_read<char>(), array->bytes());
  }

  bool require(bool condition) { return call.require(condition, "serial code must run the loop"); }

  // One of the call's arrays. The loop may write it only if it has no second name for it.
  Buffer& typed(Buffer* array, size_t rank, bool is_written) {
    if (!require(array && array->shape.size() == rank)) return temporary(1, std::vector<std::int64_t>(rank));
    for (const auto& [other, is_other_written] : typed_)
      require(other != array || !(is_written || is_other_written));
    typed_.emplace_back(array, is_written);
    return use(*array);
  }

  Buffer& temporary(size_t bytes_of_element, std::vector<std::int64_t> shape) {
    Buffer& array = temporaries_.emplace_back(call, "an array of a loop", bytes_of_element, std::move(shape));
    constexpr size_t most_slots = std::extent_v<decltype(Workspace::slots)>;
    if (array.size() == 1 && slots_ < most_slots && call.workspace())
      array.place_at(call.workspace()->slots[slots_++]);
    return array;
  }

  // Counts the array among the loop's data.
  Buffer& use(Buffer& array) { return *data_.emplace_back(&array); }

  // A subscript of the row that starts at this element of serial code's.
  i64 locate(Buffer& array, Boxed row, size_t axis) {
    u64 stride = array.bytes_of_element;
    for (size_t inner = axis + 1; inner < array.shape.size(); ++inner) stride *= array.shape[inner];
    return (row.bits - call.address_of(array)) / stride % array.shape[axis];
  }

  std::int64_t length_from(i64 count) {
    return call.size_from("", "a loop's length", std::max<i64>(count, 0));
  }

  // Whether to launch the grid, which is decided at the first. A cell's operations are multiplied by the
  // length of the data for each of its `long_loops` that lie inside each other.
  bool is_worth(const Grid& grid, double operations, int long_loops) {
    if (std::exchange(has_launched_, true) || !call.waits) return true;
    const double cells = std::max(double(grid.count()), iterations_);
    double length = cells;
    double bytes_to_move = 0;
    double bytes_each_time = 0;  // A caller's array stays on the GPU, but a list is copied for each launch.
    for (const Buffer* array : data_) {
      if (array->is_only_on_device()) return true;
      length = std::max(length, double(array->shape[0]));
      if (!array->is_on_device()) bytes_to_move += double(array->bytes());
      if (!array->given) bytes_each_time += double(array->bytes());
    }
    operations *= cells * std::pow(length, long_loops);
    const bool gains = operations >= 1 << 17 && operations >= bytes_to_move;
    return require(gains || (operations >= std::max(4000.0, bytes_each_time) && call.idle_launches++ < 256));
  }

  // Too few long cells leave a GPU idle, and the loops inside them do better.
  bool is_wide_enough(const Grid& grid) {
    return require(has_launched_ || !call.waits || grid.count() >= 256);
  }

  // The steps of a time loop run in one launch unless each is long enough to hide a launch of its own, or a
  // watchdog might end it.
  bool suits_one_launch() {
    return require(largest_size() <= 1 << 22 && !call.device_attribute(cudaDevAttrKernelExecTimeout));
  }

  i64 largest_size() const {
    i64 largest = 1;
    for (const Buffer* array : data_) largest = std::max<i64>(largest, array->size());
    return largest;
  }

  // Before a kernel that changes the array, and may fail where serial code would not.
  void back_up(Buffer& array) {
    if (!call.waits || array.bytes() == 0 || is_backed_up(array)) return;
    Buffer& backup = temporary(array.bytes_of_element, array.shape);
    if (call.copy(backup.to_write<char>(), array.to_read<char>(), array.bytes()))
      backups_.emplace_back(&array, &backup);
  }

  // After a launch that has overwritten what serial code would need.
  void note_change(Buffer& array) {
    has_changed_for_good_ |= !call.error() && array.bytes() > 0 && !is_backed_up(array);
  }

  // Whether the launches so far have done their work. A call that does not wait learns that later.
  bool went_well() {
    if (call.waits) call.take_fault();
    return !call.error();
  }

  bool commit() { return is_committed_ = !call.error(); }

 private:
  bool is_backed_up(const Buffer& array) const {
    return std::any_of(backups_.begin(), backups_.end(),
                       [&](const auto& pair) { return pair.first == &array; });
  }

  const double iterations_;
  std::list<Buffer> temporaries_;
  std::vector<Buffer*> data_;
  std::vector<std::pair<Buffer*, bool>> typed_;       // And whether each is written.
  std::vector<std::pair<Buffer*, Buffer*>> backups_;  // Each after its original.
  size_t slots_ = 0;
  bool has_launched_ = false;
  bool has_changed_for_good_ = false;
  bool is_committed_ = false;
};

}  // namespace pc
