#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/api/values.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "runtime/values/lists.hpp"
#include "src/driver/program.hpp"

namespace percuda::api {
namespace {

Settings to_settings(const percuda_kernel_options* given) {
  if (!given) return {};
  const percuda_kernel_options options = read_struct(given, "options");
  Settings settings{.engine = to_engine(options.engine),
                    .precision = to_precision(options.precision),
                    .fast = to_setting(options.fast),
                    .parallel = to_setting(options.parallel),
                    .tune = to_setting(options.tune)};
  if (!(options.timeout_seconds >= 0)) refuse("timeout_seconds", "must not be negative");
  if (options.timeout_seconds > 0) settings.timeout_seconds = options.timeout_seconds;
  if (options.has_device) settings.device = options.device;
  return settings;
}

std::optional<std::string> string_if_set(const char* text) {
  return text ? std::optional<std::string>(text) : std::nullopt;
}

std::string file_or_default(const char* file) { return file ? file : "<kernel>"; }

Limits to_limits(const percuda_kernel_options* given) {
  if (!given) return {};
  const percuda_kernel_options options = read_struct(given, "options");
  if (options.threads < 0) refuse("threads", "must not be negative");
  Limits limits{.cache_folder = string_if_set(options.cache_folder)};
  if (options.memory_limit_bytes > 0) limits.memory_bytes = options.memory_limit_bytes;
  if (options.threads > 0) limits.threads = options.threads;
  return limits;
}

// A percuda_source, as the compiler takes it.
struct SourceText {
  explicit SourceText(const percuda_source* given) {
    const percuda_source source = read_struct(given, "source");
    file = file_or_default(source.file);
    text = to_string(source.text, "text");
    name = string_if_set(source.name).value_or("");
    around.host_text = {string_if_set(source.parameters), string_if_set(source.attribute),
                        to_string(source.library, "library"),
                        string_if_set(source.library_file).value_or("<library>")};
  }

  std::vector<runtime::PerlText> texts() const {
    return {{file, 1, text}, {around.host_text->library_file, 1, around.host_text->library}};
  }

  std::string file;
  std::string text;
  std::string name;
  ProjectOptions around;
};

HostSub to_host_sub(const percuda_sub* given) {
  const percuda_sub sub = read_struct(given, "sub");
  return {.file = file_or_default(sub.file),
          .first_line = sub.first_line,
          .text = {&required(sub.text, "text"), sub.text_size},
          .scope = HostScope{sub.scope},
          .use_integer = sub.use_integer,
          .use_locale = sub.use_locale,
          .silence = {.of_undef = sub.accepts_undef, .of_text = sub.accepts_text},
          .string_bits = sub.string_bits};
}

class CallbackHost final : public Host {
 public:
  explicit CallbackHost(const percuda_host* host) : host_(read_struct(host, "host")) {
    if (!host_.look_up) refuse("look_up", "is null");
  }

  HostAnswer look_up(HostScope scope, std::string_view name) override {
    percuda_name answer{.struct_size = sizeof(percuda_name)};
    if (!host_.look_up(host_.context, static_cast<std::size_t>(scope), std::string(name).c_str(), &answer)) {
      throw HostFailure{};
    }
    switch (answer.kind) {
      case PERCUDA_NAME_UNKNOWN: return {};
      case PERCUDA_NAME_SUB: return noted(to_host_sub(answer.sub));
      case PERCUDA_NAME_VARIABLE: return HostVariable{answer.variable};
      case PERCUDA_NAME_FUNCTION: return HostLibraryFunction{&required(answer.function, "function")};
      case PERCUDA_NAME_GRID_AXIS:
        if (answer.axis < 0 || answer.axis > 2) refuse("axis", "must be 0, 1 or 2");
        return HostGridAxis{answer.axis};
    }
    refuse("kind", "is not a percuda_name_kind");
  }

  // A sub's text runs on to the end of its file, so the earliest of each file is enough.
  HostSub noted(HostSub sub) {
    const auto known = std::ranges::find(texts_, sub.file, &runtime::PerlText::file);
    if (known == texts_.end()) {
      texts_.push_back({sub.file, sub.first_line, sub.text});
    } else if (sub.first_line < known->first_line) {
      *known = {sub.file, sub.first_line, sub.text};
    }
    return sub;
  }

  std::vector<runtime::PerlText> take_texts() { return std::move(texts_); }

 private:
  percuda_host host_;
  std::vector<runtime::PerlText> texts_;
};

const std::size_t* expose(const std::vector<std::size_t>& numbers, std::size_t* count) {
  *count = numbers.size();
  return numbers.data();
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_engine_check(percuda_engine engine, percuda_error** error) {
  return api::guarded(error, [&] {
    if (auto reason = runtime::why_unavailable(api::to_engine(engine).value_or(Engine::Auto))) {
      throw Error(std::move(*reason));
    }
  });
}

percuda_status percuda_kernel_from_source(const percuda_source* source, const percuda_kernel_options* options,
                                          percuda_kernel** kernel, percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_kernel*& result = api::required(kernel, "kernel");
    const api::SourceText given(source);
    const threads::ForkDelay delay;  // The first text fills the compiler's tables.
    result = new percuda_kernel{
        runtime::Runner(given.file, given.text, given.name, api::to_settings(options), given.around),
        given.texts(), api::to_limits(options)};
  });
}

percuda_status percuda_kernel_from_text(const char* file, const char* text, size_t text_size,
                                        const char* name, const percuda_kernel_options* options,
                                        percuda_kernel** kernel, percuda_error** error) {
  const percuda_source source{sizeof source, file, {text, text_size}, name};
  return percuda_kernel_from_source(&source, options, kernel, error);
}

percuda_status percuda_source_kernels(const percuda_source* source, percuda_list** names,
                                      percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_list*& result = api::required(names, "names");
    const api::SourceText given(source);
    const threads::ForkDelay delay;
    std::vector<runtime::Argument> found;
    for (std::string& name : kernel_names_in(given.file, given.text, given.around))
      found.emplace_back(runtime::Text{std::move(name)});
    result = new percuda_list{runtime::list_of(std::move(found))};
  });
}

percuda_status percuda_kernel_from_host(const percuda_sub* sub, const percuda_host* host,
                                        const percuda_kernel_options* options, percuda_kernel** kernel,
                                        percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_kernel*& result = api::required(kernel, "kernel");
    api::CallbackHost names(host);
    result = new percuda_kernel{
        runtime::Runner(names.noted(api::to_host_sub(sub)), names, api::to_settings(options)),
        names.take_texts(), api::to_limits(options), /*is_called_from_perl=*/true};
  });
}

void percuda_kernel_free(percuda_kernel* kernel) {
  if (kernel && --kernel->owners == 0) api::free_tree(kernel);
}

const char* percuda_kernel_name(const percuda_kernel* kernel) { return kernel->runner.name().c_str(); }

bool percuda_kernel_is_plain(const percuda_kernel* kernel) { return kernel->runner.is_plain(); }

bool percuda_kernel_uses_rand(const percuda_kernel* kernel) { return kernel->runner.uses_rand(); }

bool percuda_kernel_reads_strings(const percuda_kernel* kernel) { return kernel->runner.reads_strings(); }

size_t percuda_kernel_parameter_count(const percuda_kernel* kernel) {
  return kernel->runner.parameters().size();
}

percuda_status percuda_kernel_parameter(const percuda_kernel* kernel, size_t index,
                                        percuda_parameter* parameter, percuda_error** error) {
  return api::guarded(error, [&] {
    const auto& parameters = api::required(kernel, "kernel").runner.parameters();
    api::check_output_struct(parameter, "parameter");
    if (index >= parameters.size()) api::refuse("index", "is past the kernel's last parameter");
    const runtime::Parameter& found = parameters[index];
    api::write_struct(
        parameter, {.name = found.name.c_str(),
                    .type = found.declared_type ? api::from_storage(*found.declared_type) : PERCUDA_NO_TYPE,
                    .rank = static_cast<size_t>(found.rank_by_use),
                    .written = found.written,
                    .optional = found.optional});
  });
}

const size_t* percuda_kernel_retval(const percuda_kernel* kernel, size_t* count) {
  return api::expose(kernel->runner.returned_parameters(), count);
}

const size_t* percuda_kernel_variables(const percuda_kernel* kernel, size_t* count) {
  return api::expose(kernel->runner.host_variables(), count);
}

percuda_status percuda_kernel_engine(const percuda_kernel* kernel, percuda_engine* engine,
                                     percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_engine& result = api::required(engine, "engine");
    result = api::from_engine(api::required(kernel, "kernel").runner.requested_engine({}));
  });
}
