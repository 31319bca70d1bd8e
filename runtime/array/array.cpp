#include "runtime/array/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/array/host_buffer.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

std::string spell_shape(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : "x", extent);
  return text;
}

}  // namespace

std::size_t checked_size(Storage storage, const Shape& shape) {
  // An extent of zero does not excuse the others, as strides are made from them.
  auto bytes = static_cast<std::int64_t>(info(storage).bytes);
  std::size_t size = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0)
      fail(Code::Argument, fmt::format("the shape {} has a negative extent", spell_shape(shape)));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      fail(Code::Memory, fmt::format("out of memory: an array of shape {} is too large", spell_shape(shape)));
    }
    size *= static_cast<std::size_t>(extent);
  }
  return size;
}

struct Array::Copies {
  HostBuffer buffer;
  std::byte* host = nullptr;
};

Array::Array(Storage storage, Shape shape)
    : storage_(storage),
      shape_(std::move(shape)),
      size_(checked_size(storage, shape_)),
      size_in_bytes_(size_ * info(storage).bytes),
      copies_(std::make_unique<Copies>()) {}

Array::Array(Storage storage, Shape shape, HostLoan loan) : Array(storage, std::move(shape)) {
  check_loan(reinterpret_cast<std::uintptr_t>(loan.elements));
  home_ = Home::Host;
  writable_ = loan.writable;
  owner_ = std::move(loan.owner);
  copies_->host = loan.elements;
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
  if (!copies_->host) {
    copies_->buffer = HostBuffer(size_in_bytes_);
    copies_->host = copies_->buffer.data();
  }
  return {copies_->host, size_in_bytes_};
}

void Array::bring_home() {}

cuda::Device* Array::resident_device() const { return nullptr; }

bool Array::overlaps(const Array& other) const {
  if (size_ == 0 || other.size_ == 0) return false;
  if (this == &other) return true;
  const std::scoped_lock lock(mutex_, other.mutex_);
  const std::byte* mine = copies_->host;
  const std::byte* theirs = other.copies_->host;
  return mine && theirs && mine < theirs + other.size_in_bytes_ && theirs < mine + size_in_bytes_;
}

ArrayPtr Array::copy() {
  auto result = std::make_shared<Array>(storage_, shape_);
  std::ranges::copy(on_host(Access::Read), result->on_host(Access::Overwrite).begin());
  return result;
}

}  // namespace percuda::runtime
