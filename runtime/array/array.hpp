#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/devices/handles.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/support/memory_budget.hpp"
#include "src/support/storage.hpp"

namespace percuda::runtime {

class Copies;

// Extents, the last of which varies fastest in memory.
using Shape = std::vector<std::int64_t>;

enum class Access {
  Read,
  Write,      // Reads too; every other copy becomes stale.
  Overwrite,  // The old contents are not wanted, so they do not move.
};

// The elements of a shape or the cells of a grid, which are known not to be too many.
std::uint64_t product_of(std::span<const std::int64_t> extents);
// The number of elements. Throws Code::Argument for a negative extent, and Code::Memory if their bytes
// could not be addressed.
std::size_t checked_size(Storage storage, const Shape& shape);

// Dense memory that belongs to someone else. `owner` is held until the array is gone, so its deleter serves
// as a release callback.
struct HostLoan {
  std::byte* elements = nullptr;
  bool writable = true;
  std::shared_ptr<const void> owner;
};

struct DeviceLoan {
  devices::Device& device;
  devices::DevicePointer elements{};
  bool writable = true;
  std::shared_ptr<const void> owner;
};

// A dense typed array that knows where its valid copy is, and moves only when it is needed elsewhere.
// Running out of memory is an Error with Code::Memory. Threads may read one array at once.
class Array {
 public:
  // Zeros. No memory is taken until the first access, and then only on that side; but any budget is charged
  // now.
  Array(Storage storage, Shape shape);
  // Borrows memory, without a copy; it is the array's home. Throws Code::Argument if it is null or
  // misaligned.
  Array(Storage storage, Shape shape, HostLoan loan);
  Array(Storage storage, Shape shape, DeviceLoan loan);
  ~Array();

  // Zeros that one call works in, and that the next call will want again.
  static std::shared_ptr<Array> workspace(Storage storage, Shape shape);

  Storage storage() const { return storage_; }
  const Shape& shape() const { return shape_; }
  std::size_t rank() const { return shape().size(); }
  std::size_t size() const { return size_; }  // In elements.
  std::size_t size_in_bytes() const { return size_in_bytes_; }
  bool is_borrowed() const { return borrowed_; }
  // If it is not, any access but Read throws Code::Argument.
  bool is_writable() const { return writable_; }

  // The contents have arrived when these return, and the memory stays where it is while the array lives.
  std::span<std::byte> on_host(Access access);
  // With a stream, the caller promises to use the memory only there.
  devices::DevicePointer on_device(devices::Device& device, Access access,
                                   std::optional<devices::Stream> stream = {});
  // A kernel on that stream is using the array until that event, and any other access must wait for it. Does
  // nothing to borrowed GPU memory, whose owner sees to that.
  void note_use(devices::Stream stream, std::shared_ptr<const devices::Event> end);
  // Where the elements are, or will be, on the host. Nothing moves.
  std::byte* host_address();
  // For work that will write all of a new array in short steps, each of which would wait for a page.
  void make_host_pages();
  // Makes borrowed memory the only valid copy: its owner sees what a kernel wrote, and the next kernel sees
  // what the owner writes. Does nothing to an array that owns its memory.
  void bring_home();
  // The device that holds a valid copy, if one does.
  devices::Device* resident_device() const;
  bool is_valid_on_host() const;
  // Valid or not.
  bool has_memory_on(const devices::Device& device) const;
  // Drops what was written on a device. The host's copy must have been valid before that, and not changed
  // since.
  void revert_to_host();
  // Goes up whenever the bytes of the host's copy may change.
  std::uint64_t host_changes() const;
  // Whether the two share memory, as borrowed buffers may.
  bool overlaps(const Array& other) const;

  std::shared_ptr<Array> copy();
  // A copy in another storage, by the store rule. Throws Code::DoesNotFit.
  std::shared_ptr<Array> converted(Storage storage);

 private:
  struct Uncharged {};

  Array(Storage storage, Shape shape, Uncharged);
  void wait_for_use(std::optional<devices::Stream> unless_on = {});
  void check_loan(std::uintptr_t address) const;
  void check_access(Access access) const;

  Storage storage_;
  Shape shape_;
  std::size_t size_;
  std::size_t size_in_bytes_;
  bool borrowed_ = false;
  bool writable_ = true;
  std::shared_ptr<const void> owner_;
  mutable threads::ForkSafeMutex mutex_;  // Guards the copies.
  std::unique_ptr<Copies> copies_;
  devices::Stream stream_in_use_{};
  std::shared_ptr<const devices::Event> end_of_use_;
  MemoryCharge charge_;
};

using ArrayPtr = std::shared_ptr<Array>;

// A rectangular Perl array, which holds whatever perl would put in it. A kernel that writes it may replace
// both members, to widen the storage or to give `[]` a shape.
struct UntypedArray {
  ArrayPtr values;   // As an argument: I64, I128 or F64. Zero where the element is undef.
  ArrayPtr defined;  // U8, of the same shape: 1 or 0. Null if no element is undef.

  bool has_undef() const;
};

using UntypedArrayPtr = std::shared_ptr<UntypedArray>;

}  // namespace percuda::runtime
