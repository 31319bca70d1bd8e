// Kernels. Include percuda.hpp, and not this file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "call.hpp"

namespace percuda {
inline namespace v1 {

namespace detail {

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
