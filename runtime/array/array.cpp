#include "runtime/array/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "runtime/array/copies.hpp"
#include "runtime/devices/device.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

std::string spell_shape(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : "x", extent);
  return text;
}

}  // namespace

std::uint64_t product_of(std::span<const std::int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies{});
}

std::size_t checked_size(Storage storage, const Shape& shape) {
  // An extent of zero does not excuse the others, as strides are made from them.
  auto bytes = static_cast<std::int64_t>(info(storage).bytes);
  std::size_t size = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      fail(Code::Argument, fmt::format("the shape {} has a negative extent", spell_shape(shape)));
    }
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      fail(Code::Memory, fmt::format("out of memory: an array of shape {} is too large", spell_shape(shape)));
    }
    size *= static_cast<std::size_t>(extent);
  }
  return size;
}

Array::Array(Storage storage, Shape shape) : Array(storage, std::move(shape), Uncharged{}) {
  if (!charge_.try_resize(size_in_bytes_)) charge_.budget()->refuse();
}

Array::Array(Storage storage, Shape shape, Uncharged /*tag*/)
    : storage_(storage),
      shape_(std::move(shape)),
      size_(checked_size(storage, shape_)),
      size_in_bytes_(size_ * info(storage).bytes),
      copies_(std::make_unique<Copies>(size_in_bytes_)) {}

std::shared_ptr<Array> Array::workspace(Storage storage, Shape shape) {
  auto array = std::make_shared<Array>(storage, std::move(shape));
  array->copies_->serve_as_workspace();
  return array;
}

Array::Array(Storage storage, Shape shape, HostLoan loan) : Array(storage, std::move(shape), Uncharged{}) {
  check_loan(reinterpret_cast<std::uintptr_t>(loan.elements));
  borrowed_ = true;
  writable_ = loan.writable;
  owner_ = std::move(loan.owner);
  copies_->borrow(loan.elements);
}

Array::Array(Storage storage, Shape shape, DeviceLoan loan) : Array(storage, std::move(shape), Uncharged{}) {
  check_loan(static_cast<std::uintptr_t>(loan.elements));
  if (size_ > 0 &&
      !(loan.device.holds(loan.elements) && loan.device.holds(loan.elements + (size_in_bytes_ - 1)))) {
    fail(Code::Argument,
         fmt::format("the {} borrowed bytes at {:#x} are not memory of GPU {}", size_in_bytes_,
                     static_cast<std::uint64_t>(loan.elements), loan.device.ordinal()));
  }
  borrowed_ = true;
  writable_ = loan.writable;
  owner_ = std::move(loan.owner);
  copies_->borrow(loan.device, loan.elements);
}

Array::~Array() = default;

void Array::check_loan(std::uintptr_t address) const {
  if (size_ == 0) return;
  if (address == 0) fail(Code::Argument, "the borrowed memory is a null pointer");
  const StorageInfo& type = info(storage_);
  if (address % type.bytes != 0) {
    fail(Code::Argument,
         fmt::format("borrowed memory of type '{}' must be aligned to {} bytes", type.letter, type.bytes));
  }
}

void Array::check_access(Access access) const {
  if (access != Access::Read && !writable_) fail(Code::Argument, "cannot write to a read-only array");
}

std::span<std::byte> Array::on_host(Access access) {
  check_access(access);
  const std::scoped_lock lock(mutex_);
  wait_for_use();
  return copies_->on_host(access);
}

std::byte* Array::host_address() {
  const std::scoped_lock lock(mutex_);
  return copies_->host_address();
}

void Array::make_host_pages() {
  const std::scoped_lock lock(mutex_);
  copies_->make_host_pages();
}

devices::DevicePointer Array::on_device(devices::Device& device, Access access,
                                        std::optional<devices::Stream> stream) {
  check_access(access);
  const std::scoped_lock lock(mutex_);
  wait_for_use(stream);
  return copies_->on_device(device, access);
}

void Array::note_use(devices::Stream stream, std::shared_ptr<const devices::Event> end) {
  const std::scoped_lock lock(mutex_);
  if (copies_->is_lent_by_device()) return;
  stream_in_use_ = stream;
  end_of_use_ = std::move(end);
}

void Array::wait_for_use(std::optional<devices::Stream> unless_on) {
  if (!end_of_use_ || unless_on == stream_in_use_) return;
  const std::shared_ptr<const devices::Event> end = std::exchange(end_of_use_, nullptr);
  // After a fork or a reset, a copy on the host may still serve.
  if (end->device().is_usable()) end->wait();
}

void Array::bring_home() {
  if (!borrowed_) return;
  const std::scoped_lock lock(mutex_);
  copies_->bring_home();
}

devices::Device* Array::resident_device() const {
  const std::scoped_lock lock(mutex_);
  return copies_->resident_device();
}

bool Array::is_valid_on_host() const {
  const std::scoped_lock lock(mutex_);
  return copies_->is_valid_on_host();
}

bool Array::has_memory_on(const devices::Device& device) const {
  const std::scoped_lock lock(mutex_);
  return copies_->has_memory_on(device);
}

void Array::revert_to_host() {
  const std::scoped_lock lock(mutex_);
  copies_->revert_to_host();
}

std::uint64_t Array::host_changes() const {
  const std::scoped_lock lock(mutex_);
  return copies_->host_changes();
}

bool Array::overlaps(const Array& other) const {
  if (size_ == 0 || other.size_ == 0) return false;
  if (this == &other) return true;
  if (!borrowed_ && !other.borrowed_) return false;
  const std::scoped_lock lock(mutex_, other.mutex_);
  return copies_->share_memory_with(*other.copies_);
}

ArrayPtr Array::copy() {
  auto result = std::make_shared<Array>(storage_, shape_);
  const std::scoped_lock lock(mutex_);
  wait_for_use();
  copies_->duplicate_into(*result->copies_);
  return result;
}

bool UntypedArray::has_undef() const {
  if (!defined) return false;
  const std::span<const std::byte> flags = defined->on_host(Access::Read);
  return std::ranges::find(flags, std::byte{0}) != flags.end();
}

}  // namespace percuda::runtime
