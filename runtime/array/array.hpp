#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "src/support/storage.hpp"

namespace percuda::cuda {
class Device;
enum class DevicePointer : std::uint64_t {};
}  // namespace percuda::cuda

namespace percuda::runtime {

// Extents, the last of which varies fastest in memory.
using Shape = std::vector<std::int64_t>;

enum class Access {
  Read,
  Write,      // Reads too; every other copy becomes stale.
  Overwrite,  // The old contents are not wanted, so they do not move.
};

// A dense typed array that knows where its valid copy is, and moves only when it is needed elsewhere.
// Running out of memory is an Error with Code::Memory. Threads may read one array at once.
class Array {
 public:
  // Zeros. No memory is taken until the first access, and then only on that side.
  Array(Storage storage, Shape shape);
  ~Array();

  Storage storage() const;
  const Shape& shape() const;
  std::size_t rank() const { return shape().size(); }
  std::size_t size() const;  // In elements.
  std::size_t size_in_bytes() const;

  std::span<std::byte> on_host(Access access);
  cuda::DevicePointer on_device(cuda::Device& device, Access access);
  // The device that holds a valid copy, if one does.
  cuda::Device* resident_device() const;
  // Whether the two share memory, as borrowed buffers may.
  bool overlaps(const Array& other) const;

  std::shared_ptr<Array> copy();
  // A copy in another storage, by the store rule. Throws Code::DoesNotFit.
  std::shared_ptr<Array> converted(Storage storage);
};

using ArrayPtr = std::shared_ptr<Array>;

// A rectangular Perl array, which holds whatever perl would put in it. A kernel that writes it may replace
// both members, to widen the storage or to give `[]` a shape.
struct UntypedArray {
  ArrayPtr values;   // As an argument: I64, I128 or F64. Zero where the element is undef.
  ArrayPtr defined;  // U8, of the same shape: 1 or 0. Null if no element is undef.
};

using UntypedArrayPtr = std::shared_ptr<UntypedArray>;

}  // namespace percuda::runtime
