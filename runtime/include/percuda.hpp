// PerCUDA's C++ interface. It is all inline, over percuda.h, whose rules on threads and processes hold here
// too. Failures throw percuda::Error, except where a comment says otherwise. An object that was moved from
// may only be assigned or destroyed.
#pragma once

#if __cplusplus < 202002L
#error "percuda.hpp needs C++20; percuda.h works with any C or C++"
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "percuda.h"

namespace percuda {
inline namespace v1 {

// `what` is the whole report, with the Perl line and a caret.
class Error : public std::runtime_error {
 public:
  // Takes the error over.
  explicit Error(percuda_error* error) : Error(std::shared_ptr<percuda_error>(error, percuda_error_free)) {}

  percuda_status status() const noexcept { return percuda_error_status(error_.get()); }
  std::string_view message() const noexcept { return percuda_error_message(error_.get()); }
  // The place in the Perl text, or 0.
  int line() const noexcept { return percuda_error_line(error_.get()); }
  int column() const noexcept { return percuda_error_column(error_.get()); }

 private:
  explicit Error(std::shared_ptr<percuda_error> error)
      : std::runtime_error(percuda_error_text(error.get())), error_(std::move(error)) {}

  std::shared_ptr<percuda_error> error_;
};

// Extents, the last of which varies fastest in memory.
using Shape = std::vector<std::int64_t>;

// The bits of an IEEE half float.
enum class Half : std::uint16_t {};

template <class T>
concept Element = std::same_as<T, Half> || std::same_as<T, float> || std::same_as<T, double> ||
                  (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8);

namespace detail {

template <auto Free>
struct Freeing {
  void operator()(auto* handle) const { Free(handle); }
};

using ArrayHandle = std::unique_ptr<percuda_array, Freeing<percuda_array_free>>;

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  percuda_error* error = nullptr;
  if (function(arguments..., &error) != PERCUDA_OK) throw Error(error);
}

// For a function whose last argument before the error is a pointer to fill in.
template <class Made, class Function, class... Arguments>
Made* make(Function function, Arguments... arguments) {
  Made* made = nullptr;
  call(function, arguments..., &made);
  return made;
}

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

// What a Perl scalar holds: undef, a number, text, or a reference to a list, a hash or an array. As in Perl,
// the copies of a reference share what it refers to. Asking it for another kind of thing than it holds is a
// std::invalid_argument.
class Value {
 public:
  Value() = default;
  Value(std::nullopt_t) {}
  Value(std::signed_integral auto number) { set(PERCUDA_VALUE_INTEGER).integer = number; }
  Value(std::unsigned_integral auto number) { set(PERCUDA_VALUE_UNSIGNED).unsigned_integer = number; }
  Value(std::floating_point auto number) { set(PERCUDA_VALUE_REAL).real = static_cast<double>(number); }
  Value(const char* text) : Value(std::string(text)) {}
  Value(std::string text) {
    const auto bytes = std::make_shared<const std::string>(std::move(text));
    set(PERCUDA_VALUE_TEXT).text = {bytes->data(), bytes->size()};
    owner_ = bytes;
  }

  static Value list(const std::vector<Value>& items = {}) {
    std::vector<percuda_value> values(items.size());
    std::ranges::transform(items, values.begin(), &Value::value_);
    return adopt(detail::make<percuda_list>(percuda_list_from_values, values.data(), values.size()));
  }

  static Value hash(const std::map<std::string, Value>& entries = {}) {
    std::vector<percuda_entry> pairs;
    pairs.reserve(entries.size());
    for (const auto& [key, value] : entries) pairs.push_back({{key.data(), key.size()}, value.value_});
    Value made;
    made.set(PERCUDA_VALUE_HASH).hash =
        detail::make<percuda_hash>(percuda_hash_from_entries, pairs.data(), pairs.size());
    return adopt(made.value_);
  }

  // These take over the handle.
  static Value adopt(percuda_list* list) {
    Value made;
    made.set(PERCUDA_VALUE_LIST).list = list;
    return adopt(made.value_);
  }

  static Value adopt(percuda_value value) {
    if (value.kind == PERCUDA_VALUE_TEXT) return std::string(value.as.text.bytes, value.as.text.size);
    Value made;
    made.value_ = value;
    if (percuda_value_identity(&value) == 0) return made;
    made.owner_ = {nullptr, [value](std::nullptr_t) mutable { percuda_value_release(&value); }};
    return made;
  }

  percuda_value_kind kind() const { return value_.kind; }
  const percuda_value& handle() const { return value_; }

  // An integer type takes only a whole number that it can hold, and throws std::range_error for any other.
  template <class Number = double>
    requires std::is_arithmetic_v<Number>
  Number number() const {
    if (kind() == PERCUDA_VALUE_INTEGER) return narrow<Number>(value_.as.integer);
    if (kind() == PERCUDA_VALUE_UNSIGNED) return narrow<Number>(value_.as.unsigned_integer);
    return narrow<Number>(expect(PERCUDA_VALUE_REAL, "a number").real);
  }

  std::string text() const {
    const percuda_text bytes = expect(PERCUDA_VALUE_TEXT, "text").text;
    return {bytes.bytes, bytes.size};
  }

  // Of a list.
  std::size_t size() const { return percuda_list_size(expect(PERCUDA_VALUE_LIST, "a list").list); }
  Value operator[](std::size_t index) const {
    percuda_value item{};
    detail::call(percuda_list_item, expect(PERCUDA_VALUE_LIST, "a list").list, index, &item);
    return adopt(item);
  }

  template <class Number = double>
  std::vector<Number> to_vector() const {
    std::vector<Number> numbers(size());
    for (std::size_t index = 0; index < numbers.size(); ++index)
      numbers[index] = (*this)[index].number<Number>();
    return numbers;
  }

  std::map<std::string, Value> to_map() const {
    const percuda_hash* handle = expect(PERCUDA_VALUE_HASH, "a hash").hash;
    std::map<std::string, Value> entries;
    for (std::size_t index = 0; index < percuda_hash_size(handle); ++index) {
      percuda_entry entry{};
      detail::call(percuda_hash_entry, handle, index, &entry);
      const Value value = adopt(entry.value);
      entries.emplace(std::string(entry.key.bytes, entry.key.size), value);
    }
    return entries;
  }

 private:
  using Contents = decltype(percuda_value::as);

  Contents& set(percuda_value_kind kind) {
    value_.kind = kind;
    return value_.as;
  }

  const Contents& expect(percuda_value_kind wanted, const char* what) const {
    if (kind() != wanted) throw std::invalid_argument(std::string("the value is not ") + what);
    return value_.as;
  }

  template <class Number>
  static Number narrow(auto held) {
    if constexpr (std::integral<Number>) {
      const auto wide = static_cast<long double>(held);
      const bool in_range =
          wide >= std::numeric_limits<Number>::min() && wide <= std::numeric_limits<Number>::max();
      if (!in_range || static_cast<long double>(static_cast<Number>(held)) != wide) {
        throw std::range_error(std::to_string(held) + " does not fit the integer type");
      }
    }
    return static_cast<Number>(held);
  }

  percuda_value value_{};
  std::shared_ptr<const void> owner_;  // Of the text or the handle.
};

// While it is set, the calls that name it fail with PERCUDA_ERROR_INTERRUPTED.
class Cancellation {
 public:
  // Safe from another thread, and in a signal handler.
  void set(bool cancelled = true) noexcept { percuda_cancellation_set(handle_.get(), cancelled); }
  const percuda_cancellation* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<percuda_cancellation, detail::Freeing<percuda_cancellation_free>> handle_{
      detail::make<percuda_cancellation>(percuda_cancellation_create)};
};

// Each option that is set overrides the one in the kernel's `:Kernel(...)`.
struct KernelSettings {
  std::string name = {};  // Of the kernel, if the text has several.
  std::string file = {};  // What errors call the text.
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  percuda_precision precision = PERCUDA_PRECISION_DEFAULT;
  std::optional<bool> fast = {};
  std::optional<bool> parallel = {};
  double timeout_seconds = 0;
  std::optional<int> device = {};
  std::optional<bool> tune = {};

  // What each call may use. Zero is no limit.
  std::size_t memory_limit_bytes = 0;
  int threads = 0;
  std::optional<std::string> cache_folder = {};  // With "", nothing is cached on disk.

  // As in percuda_source.
  std::optional<std::string> parameters = {};  // If set, the text is an expression: "$price, $count".
  std::string attribute = {};                  // For a sub that is not marked: "size => 'out'".
  std::string library = {};                    // Helpers that the text can call.
  std::string library_file = {};
};

struct CallSettings {
  percuda_engine engine = PERCUDA_ENGINE_DEFAULT;
  std::optional<int> device = {};
  void* stream = nullptr;  // A CUstream or a cudaStream_t.
  const Cancellation* cancellation = nullptr;
  percuda_context context = PERCUDA_CONTEXT_LIST;
  std::uint64_t seed = 0;  // For `rand`, until the kernel calls `srand`.
  // Gets what the kernel prints. If it throws, it is not called again, and the call throws that at its end.
  std::function<void(percuda_channel, std::string_view)> print = {};
};

struct Parameter {
  std::string name;   // Without its sigil.
  percuda_type type;  // As the `argument` option declares it, if it does.
  std::size_t rank;   // How deep the kernel subscripts it.
  bool written;       // For a plain kernel, only a call can tell for certain.
  bool optional;
};

// A call that may still be running. Its destructor waits, but drops the error.
class [[nodiscard]] Pending {
 public:
  // Takes the handle over.
  explicit Pending(percuda_pending* handle) : handle_(handle) {}

  bool is_done() const { return percuda_pending_is_done(handle_.get()); }
  // Gives what Kernel::call would, or throws the kernel's error.
  Value wait() {
    percuda_report report{};
    report.struct_size = sizeof report;
    detail::call(percuda_pending_wait, handle_.get(), &report);
    return report.returned ? Value::adopt(report.returned) : Value();
  }

 private:
  std::unique_ptr<percuda_pending, detail::Freeing<percuda_pending_free>> handle_;
};

class NamedArguments;

namespace detail {

inline std::vector<Parameter> parameters_of(const percuda_kernel* kernel) {
  std::vector<Parameter> parameters;
  for (std::size_t index = 0; index < percuda_kernel_parameter_count(kernel); ++index) {
    percuda_parameter found{};
    found.struct_size = sizeof found;
    call(percuda_kernel_parameter, kernel, index, &found);
    parameters.push_back({found.name, found.type, found.rank, found.written, found.optional});
  }
  return parameters;
}

// The C form of one call, with the views that its containers need. `Count` is std::dynamic_extent for
// NamedArguments.
template <std::size_t Count>
class Call {
  friend NamedArguments;

 public:
  template <class... Arguments>
  explicit Call(percuda_kernel* kernel, const CallSettings& settings, Arguments&... arguments)
      : kernel_(kernel), settings_(settings) {
    if constexpr (Count == std::dynamic_extent) {
      values_.resize(percuda_kernel_parameter_count(kernel));
      is_const_.resize(values_.size());
      written_ = std::make_unique<bool[]>(values_.size() + 1);  // NOLINT(modernize-avoid-c-arrays)
    }
    call_.struct_size = sizeof call_;
    call_.arguments = values_.data();
    call_.engine = settings.engine;
    call_.has_device = settings.device.has_value();
    call_.device = settings.device.value_or(0);
    call_.stream = settings.stream;
    call_.cancellation = settings.cancellation ? settings.cancellation->handle() : nullptr;
    call_.context = settings.context;
    call_.seed = settings.seed;
    call_.print = settings.print ? &Call::print : nullptr;
    call_.print_context = this;
    call_.written = &written_[0];  // NOLINT(readability-container-data-pointer): it may be a unique_ptr.
    (add(arguments), ...);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const percuda_call* get() const { return &call_; }

  // The engine that ran, and a plain kernel's list.
  std::pair<percuda_engine, Value> run() {
    check_const_arrays();
    percuda_report report{};
    report.struct_size = sizeof report;
    call(percuda_kernel_run, kernel_, &call_, &report);
    const Value returned = report.returned ? Value::adopt(report.returned) : Value();
    if (print_failure_) std::rethrow_exception(print_failure_);
    return {report.engine, returned};
  }

  Pending start() {
    check_const_arrays();
    Pending pending(make<percuda_pending>(percuda_kernel_start, kernel_, &call_));
    if (print_failure_) std::rethrow_exception(print_failure_);
    return pending;
  }

 private:
  template <class Fixed, class Dynamic>
  using ByCount = std::conditional_t<Count == std::dynamic_extent, Dynamic, Fixed>;
  static constexpr std::size_t room = Count == std::dynamic_extent ? 1 : std::max<std::size_t>(Count, 1);

  // What a plain kernel writes is known only once it is compiled for these arguments.
  void check_const_arrays() {
    if (std::ranges::count(is_const_, true) == 0 || !percuda_kernel_is_plain(kernel_)) return;
    call(percuda_kernel_compile, kernel_, &call_);
    for (std::size_t index = 0; index != call_.argument_count; ++index) {
      if (is_const_[index] && written_[index]) refuse_const("argument " + std::to_string(index + 1));
    }
  }

  static void print(void* context, percuda_channel channel, percuda_text text) noexcept {
    Call& self = *static_cast<Call*>(context);
    try {
      if (!self.print_failure_) self.settings_.print(channel, {text.bytes, text.size});
    } catch (...) {
      self.print_failure_ = std::current_exception();
    }
  }

  [[noreturn]] static void refuse_const(const std::string& name) {
    throw std::invalid_argument("the kernel writes " + name + ", but the array is const");
  }

  struct Loan {
    const void* elements;
    std::size_t count;
    percuda_type type;
    bool read_only;

    bool operator==(const Loan&) const = default;
  };

  auto& next(percuda_value_kind kind) {
    percuda_value& value = values_[call_.argument_count++];
    value.kind = kind;
    return value.as;
  }

  void add(std::nullopt_t) { next(PERCUDA_VALUE_UNDEF); }
  void add(std::signed_integral auto number) { next(PERCUDA_VALUE_INTEGER).integer = number; }
  void add(std::unsigned_integral auto number) { next(PERCUDA_VALUE_UNSIGNED).unsigned_integer = number; }
  void add(std::floating_point auto number) { next(PERCUDA_VALUE_REAL).real = static_cast<double>(number); }
  void add(std::same_as<Value> auto const& value) { next(value.kind()) = value.handle().as; }
  void add(std::same_as<NamedArguments> auto const& named) { named.add_to(*this, parameters_of(kernel_)); }
  void add(const View& view) { next(PERCUDA_VALUE_ARRAY).array = view.handle(); }

  template <class T>
  void add(Array<T>& array) {
    next(PERCUDA_VALUE_ARRAY).array = array.handle();
  }

  template <class T>
  void add(const Array<T>& array) {
    percuda_parameter parameter{};
    parameter.struct_size = sizeof parameter;
    if (percuda_kernel_parameter(kernel_, call_.argument_count, &parameter, nullptr) == PERCUDA_OK &&
        parameter.written) {
      refuse_const(std::string("$") + parameter.name);
    }
    is_const_[call_.argument_count] = true;
    next(PERCUDA_VALUE_ARRAY).array = array.handle();
  }

  // A container that is passed twice is one array to the kernel, as it would be in Perl.
  void add(HostContainer auto& container) {
    using T = std::remove_pointer_t<decltype(std::data(container))>;
    const Loan loan{std::data(container), std::size(container), type_of<std::remove_const_t<T>>(),
                    std::is_const_v<T>};
    auto found =
        std::find_if(views_.begin(), views_.end(), [&](const auto& view) { return view.first == loan; });
    if (found == views_.end()) found = views_.emplace(found, loan, View::of(container));
    add(found->second);
  }

  percuda_kernel* kernel_;
  const CallSettings& settings_;
  ByCount<std::array<percuda_value, room>, std::vector<percuda_value>> values_{};
  ByCount<std::array<bool, room>, std::vector<bool>> is_const_{};
  ByCount<std::array<bool, room>, std::unique_ptr<bool[]>> written_{};  // NOLINT(modernize-avoid-c-arrays)
  std::exception_ptr print_failure_;
  std::vector<std::pair<Loan, View>> views_;
  percuda_call call_{};
};

template <class... Arguments>
constexpr std::size_t count_of() {
  constexpr bool is_named = (std::same_as<std::remove_cvref_t<Arguments>, NamedArguments> || ...);
  static_assert(!is_named || sizeof...(Arguments) == 1, "NamedArguments must be a call's only argument");
  return is_named ? std::dynamic_extent : sizeof...(Arguments);
}

template <class... Arguments>
using CallOf = Call<count_of<Arguments...>()>;

inline const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

inline percuda_source source_of(std::string_view text, const KernelSettings& settings) {
  percuda_source source{};
  source.struct_size = sizeof source;
  source.file = or_null(settings.file);
  source.text = {text.data(), text.size()};
  source.name = or_null(settings.name);
  source.parameters = settings.parameters ? settings.parameters->c_str() : nullptr;
  source.attribute = or_null(settings.attribute);
  source.library = {settings.library.data(), settings.library.size()};
  source.library_file = or_null(settings.library_file);
  return source;
}

}  // namespace detail

// Arguments by the names of their parameters, for a host that learns those only as it runs. Pass it as a
// call's one argument. It copies numbers and Values, takes over temporaries, and refers to all else. A call
// throws std::invalid_argument if a name is unknown to the kernel, or if a parameter that it needs has no
// value.
class NamedArguments {
 public:
  // The name has no sigil.
  template <class Argument>
  NamedArguments& set(const std::string& name, Argument&& argument) {
    entries_[name] = {adder_of(std::forward<Argument>(argument)), true};
    return *this;
  }

  // The same, but a kernel that has no such parameter does without it.
  template <class Argument>
  NamedArguments& offer(const std::string& name, Argument&& argument) {
    entries_[name] = {adder_of(std::forward<Argument>(argument)), false};
    return *this;
  }

 private:
  using Call = detail::Call<std::dynamic_extent>;
  friend Call;

  struct Entry {
    std::function<void(Call&)> add;
    bool is_required;
  };

  template <class Argument>
  static std::function<void(Call&)> adder_of(Argument&& argument) {
    using Plain = std::remove_cvref_t<Argument>;
    if constexpr (std::is_lvalue_reference_v<Argument> && !std::is_convertible_v<Plain, Value>) {
      return [&argument](Call& call) { call.add(argument); };
    } else {
      return
          [kept = std::make_shared<Plain>(std::forward<Argument>(argument))](Call& call) { call.add(*kept); };
    }
  }

  void add_to(Call& call, const std::vector<Parameter>& parameters) const {
    // Only a run of optional parameters at the end can be left out.
    std::size_t count = 0;
    std::string known;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (!parameters[index].optional || entries_.contains(parameters[index].name)) count = index + 1;
      known += " $" + parameters[index].name;
    }
    for (const auto& [name, entry] : entries_) {
      if (entry.is_required && std::ranges::find(parameters, name, &Parameter::name) == parameters.end())
        throw std::invalid_argument(
            ("the kernel has no parameter named '" + name).append("'; it has").append(known));
    }
    for (const Parameter& parameter : std::span(parameters).first(count)) {
      const auto found = entries_.find(parameter.name);
      if (found == entries_.end())
        throw std::invalid_argument("the call has no value for $" + parameter.name);
      found->second.add(call);
    }
  }

  std::map<std::string, Entry> entries_;
};

// The names of a text's marked subs, or of all its subs if none is marked.
inline std::vector<std::string> kernel_names(std::string_view text, const KernelSettings& settings = {}) {
  const percuda_source source = detail::source_of(text, settings);
  const Value list = Value::adopt(detail::make<percuda_list>(percuda_source_kernels, &source));
  std::vector<std::string> names(list.size());
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = list[index].text();
  return names;
}

// A kernel from the text of a Perl file. Copies share what has been compiled, and so may threads.
// An argument is a number, std::nullopt for undef, a Value, an Array, a View, or a container as for
// View::of. A string is such a container, so pass text as a Value.
// A const Array for a parameter that the kernel writes is a std::invalid_argument.
class Kernel {
 public:
  explicit Kernel(std::string_view text, const KernelSettings& settings = {}) {
    percuda_kernel_options options{};
    options.struct_size = sizeof options;
    options.engine = settings.engine;
    options.precision = settings.precision;
    options.fast = to_switch(settings.fast);
    options.parallel = to_switch(settings.parallel);
    options.timeout_seconds = settings.timeout_seconds;
    options.has_device = settings.device.has_value();
    options.device = settings.device.value_or(0);
    options.tune = to_switch(settings.tune);
    options.memory_limit_bytes = settings.memory_limit_bytes;
    options.threads = settings.threads;
    options.cache_folder = settings.cache_folder ? settings.cache_folder->c_str() : nullptr;
    const percuda_source source = detail::source_of(text, settings);
    handle_.reset(detail::make<percuda_kernel>(percuda_kernel_from_source, &source, &options),
                  percuda_kernel_free);
  }

  std::string name() const { return percuda_kernel_name(handle()); }
  // A plain kernel is an ordinary sub: it has no `size`, and returns values.
  bool is_plain() const { return percuda_kernel_is_plain(handle()); }
  // Those that have names.
  std::vector<Parameter> parameters() const { return detail::parameters_of(handle()); }

  // These return the list that a plain kernel returns, and undef for a grid kernel.
  template <class... Arguments>
  Value operator()(Arguments&&... arguments) const {
    return call({}, arguments...);
  }

  template <class... Arguments>
  Value call(const CallSettings& settings, Arguments&&... arguments) const {
    return detail::CallOf<Arguments...>(handle(), settings, arguments...).run().second;
  }

  // The same, but it returns the engine that ran the kernel.
  template <class... Arguments>
  percuda_engine run(const CallSettings& settings, Arguments&&... arguments) const {
    return detail::CallOf<Arguments...>(handle(), settings, arguments...).run().first;
  }

  // The same, but it may return while the kernel is queued on the stream: see percuda_kernel_start.
  template <class... Arguments>
  Pending start(const CallSettings& settings, Arguments&&... arguments) const {
    return detail::CallOf<Arguments...>(handle(), settings, arguments...).start();
  }

  // Does the checking and compiling that `run` would.
  template <class... Arguments>
  void compile(const CallSettings& settings, Arguments&&... arguments) const {
    const detail::CallOf<Arguments...> frame(handle(), settings, arguments...);
    detail::call(percuda_kernel_compile, handle(), frame.get());
  }

  // The CUDA C for these arguments. It needs no GPU.
  template <class... Arguments>
  std::string cuda_source(Arguments&&... arguments) const {
    return text_from(percuda_kernel_cuda_source, arguments...);
  }

  // For people: each loop with its verdict, parallel or serial, and what such a call would copy.
  template <class... Arguments>
  std::string explain(Arguments&&... arguments) const {
    return text_from(percuda_kernel_explain, arguments...);
  }

  percuda_kernel* handle() const { return handle_.get(); }

 private:
  template <class... Arguments>
  std::string text_from(decltype(percuda_kernel_explain) function, Arguments&... arguments) const {
    const CallSettings settings;
    const detail::CallOf<Arguments...> frame(handle(), settings, arguments...);
    const std::unique_ptr<char, detail::Freeing<percuda_text_free>> text(
        detail::make<char>(function, handle(), frame.get()));
    return text.get();
  }

  static percuda_switch to_switch(std::optional<bool> setting) {
    if (!setting) return PERCUDA_SWITCH_DEFAULT;
    return *setting ? PERCUDA_SWITCH_ON : PERCUDA_SWITCH_OFF;
  }

  std::shared_ptr<percuda_kernel> handle_;
};

}  // namespace v1
}  // namespace percuda
