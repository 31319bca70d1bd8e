// The arguments of a call. Include percuda.hpp, and not this file.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "settings.hpp"
#include "value.hpp"

namespace percuda {
inline namespace v1 {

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

}  // namespace v1
}  // namespace percuda
