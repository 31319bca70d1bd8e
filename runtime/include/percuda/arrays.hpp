// Arrays and views. Include percuda.hpp, and not this file.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.hpp"

namespace percuda {
inline namespace v1 {

// Extents, the last of which varies fastest in memory.
using Shape = std::vector<std::int64_t>;

// The bits of an IEEE half float.
enum class Half : std::uint16_t {};

template <class T>
concept Element = std::same_as<T, Half> || std::same_as<T, float> || std::same_as<T, double> ||
                  (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8);

namespace detail {

using ArrayHandle = std::unique_ptr<percuda_array, Freeing<percuda_array_free>>;

template <Element T>
constexpr percuda_type type_of() {
  if (std::same_as<T, Half>) return PERCUDA_FLOAT16;
  if (std::floating_point<T>) return std::same_as<T, float> ? PERCUDA_FLOAT32 : PERCUDA_FLOAT64;
  constexpr std::array signed_types{PERCUDA_INT8, PERCUDA_INT16, PERCUDA_INT32, PERCUDA_INT64};
  constexpr std::array unsigned_types{PERCUDA_UINT8, PERCUDA_UINT16, PERCUDA_UINT32, PERCUDA_UINT64};
  return (std::is_signed_v<T> ? signed_types : unsigned_types)[std::countr_zero(sizeof(T))];
}

template <class Container>
concept HostContainer = requires(Container& container) {
  requires std::is_pointer_v<decltype(std::data(container))>;
  requires Element<std::remove_cvref_t<decltype(*std::data(container))>>;
  std::size(container);
};

// Such as thrust::device_vector, whose `data` wraps the pointer.
template <class Container>
concept DeviceContainer = requires(Container& container) {
  requires Element<std::remove_cvref_t<decltype(*container.data().get())>>;
  container.size();
};

inline void keep_warning(void* warnings, const char* message) {
  static_cast<std::vector<std::string>*>(warnings)->emplace_back(message);
}

// What arrays and views have in common.
class AnyArray {
 public:
  Shape shape() const {
    const std::int64_t* extents = percuda_array_shape(handle());
    return {extents, extents + percuda_array_rank(handle())};
  }
  std::size_t size() const { return percuda_array_size(handle()); }
  // A tensor over the same memory, where that now is. Call its deleter when you are done.
  // NOLINTNEXTLINE(readability-make-member-function-const): the tensor can write the elements.
  DLManagedTensor* to_dlpack() { return make<DLManagedTensor>(percuda_array_to_dlpack, handle()); }
  // The same for DLPack 1.x, which can say that a view is read-only.
  // NOLINTNEXTLINE(readability-make-member-function-const)
  DLManagedTensorVersioned* to_dlpack_versioned() {
    return make<DLManagedTensorVersioned>(percuda_array_to_dlpack_versioned, handle());
  }
  // To a data file of the kind that the path's extension names. It returns any warnings.
  std::vector<std::string> save(const std::string& path) const {
    std::vector<std::string> warnings;
    call(percuda_array_save, handle(), path.c_str(), keep_warning, &warnings);
    return warnings;
  }
  percuda_array* handle() const { return handle_.get(); }

 protected:
  explicit AnyArray(percuda_array* handle) : handle_(handle) {}

 private:
  ArrayHandle handle_;
};

}  // namespace detail

// Memory that stays yours, and must outlive the view. A kernel reads and writes it with no copy on your side.
// A view of const elements is read-only.
class View : public detail::AnyArray {
 public:
  // A std::vector, std::span, std::array or the like, with one dimension unless a shape is given. Throws
  // std::length_error if the shape has another number of elements.
  template <detail::HostContainer Container>
    requires std::ranges::borrowed_range<Container>
  static View of(Container&& container, const Shape& shape = {}) {
    return borrow(std::data(container), std::size(container), shape, std::nullopt);
  }

  // The same for a thrust::device_vector on that GPU.
  template <detail::DeviceContainer Container>
  static View on_device(Container& container, const Shape& shape = {}, int device = 0) {
    return borrow(container.data().get(), container.size(), shape, device);
  }

  template <class T>
    requires Element<std::remove_const_t<T>>
  static View on_device(T* elements, const Shape& shape, int device = 0) {
    return borrow(elements, std::nullopt, shape, device);
  }

  // Unless this throws, the view owns the tensor and will call its deleter.
  static View from_dlpack(DLManagedTensor* tensor) {
    return View(detail::make<percuda_array>(percuda_array_from_dlpack, tensor));
  }
  static View from_dlpack(DLManagedTensorVersioned* tensor) {
    return View(detail::make<percuda_array>(percuda_array_from_dlpack_versioned, tensor));
  }

 private:
  explicit View(percuda_array* handle) : AnyArray(handle) {}

  template <class T>
  static View borrow(T* elements, std::optional<std::size_t> count, Shape shape, std::optional<int> device) {
    if (shape.empty() && count) shape = {static_cast<std::int64_t>(*count)};
    percuda_buffer buffer{};
    buffer.struct_size = sizeof buffer;
    buffer.data = const_cast<std::remove_const_t<T>*>(elements);
    buffer.type = detail::type_of<std::remove_const_t<T>>();
    buffer.rank = shape.size();
    buffer.shape = shape.data();
    buffer.read_only = std::is_const_v<T>;
    buffer.on_device = device.has_value();
    buffer.device = device.value_or(0);
    View view(detail::make<percuda_array>(percuda_array_borrow, &buffer));
    if (count && view.size() != *count) {
      throw std::length_error("the shape has " + std::to_string(view.size()) +
                              " elements, but the container has " + std::to_string(*count));
    }
    return view;
  }
};

// An array that owns its memory, lives where it was last used, and moves only when it is needed elsewhere.
// Assignment copies the elements and the shape.
template <Element T>
class Array : public detail::AnyArray {
 public:
  // Empty. A grid kernel that writes it gives it the grid's shape.
  Array() : Array(zeros({0})) {}
  Array(const Array& other) : Array(static_cast<const AnyArray&>(other)) {}
  Array(Array&&) noexcept = default;
  Array(const std::vector<T>& values) : Array(View::of(values)) {}
  // Copies a view, or an array of another type, as a kernel's stores would.
  explicit Array(const AnyArray& other)
      : AnyArray(detail::make<percuda_array>(percuda_array_copy, other.handle(), type)) {}

  Array& operator=(const Array& other) {
    if (this != &other) *this = Array(other);
    return *this;
  }
  Array& operator=(Array&&) noexcept = default;

  static Array zeros(const Shape& shape) { return generate(percuda_array_zeros, shape); }
  // 0, 1, 2, ... in storage order.
  static Array iota(const Shape& shape) { return generate(percuda_array_iota, shape); }
  // Uniform over [0, 1), or over an integer type's range.
  static Array random(const Shape& shape, std::uint64_t seed) {
    return generate(percuda_array_random, shape, seed);
  }

  // From a data file. What is likely right but doubtful in it is added to `warnings`.
  static Array load(const std::string& path, std::vector<std::string>& warnings) {
    return {std::in_place, detail::make<percuda_array>(percuda_array_load, path.c_str(), type,
                                                       detail::keep_warning, &warnings)};
  }

  // These bring the elements to that side. Ask again once the array has been used elsewhere. The const forms
  // only read, so they leave the other side's copy valid.
  std::span<T> host() { return {host_data(PERCUDA_READ_WRITE), size()}; }
  std::span<const T> host() const { return {host_data(PERCUDA_READ), size()}; }
  T* device_pointer(int device = 0) { return device_data(device, PERCUDA_READ_WRITE); }
  const T* device_pointer(int device = 0) const { return device_data(device, PERCUDA_READ); }

  std::vector<T> to_vector() const {
    const std::span<const T> elements = host();
    return {elements.begin(), elements.end()};
  }

 private:
  static constexpr percuda_type type = detail::type_of<T>();

  Array(std::in_place_t, percuda_array* handle) : AnyArray(handle) {}

  static Array generate(auto function, const Shape& shape, auto... more) {
    return {std::in_place, detail::make<percuda_array>(function, type, shape.size(), shape.data(), more...)};
  }
  T* host_data(percuda_access access) const {
    return static_cast<T*>(detail::make<void>(percuda_array_host_data, handle(), access));
  }
  T* device_data(int device, percuda_access access) const {
    return static_cast<T*>(detail::make<void>(percuda_array_device_data, handle(), device, access));
  }
};

}  // namespace v1
}  // namespace percuda
