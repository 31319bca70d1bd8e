#include "runtime/api/call_frame.hpp"

#include <fmt/core.h>

#include <bit>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/streams.hpp"
#include "runtime/api/values.hpp"
#include "runtime/array/truths.hpp"

namespace percuda::api {

CallFrame::CallFrame(const runtime::Runner& runner, const percuda_call& call)
    : runner_(runner), call_(call), count_(call.argument_count + call.variable_count), lists_(runner) {
  if (call.argument_count > 0) required(call.arguments, "arguments");
  if (call.variable_count > 0) required(call.variables, "variables");
  if (call.variable_count != runner.host_variables().size()) {
    refuse("variable_count", fmt::format("is {}, but the kernel reads {} of the host's variables",
                                         call.variable_count, runner.host_variables().size()));
  }
  const auto stream = std::bit_cast<cuda::Stream>(call.stream);
  const int device = call.has_device ? call.device : runner.options().settings.device.value_or(0);
  wait_before_moving({call.arguments, call.argument_count}, stream, device);
  wait_before_moving({call.variables, call.variable_count}, stream, device);
  values_.reserve(count_);
  for (std::size_t index = 0; index < count_; ++index) values_.push_back(convert(index));
  lists_.check_unshared();
}

CallFrame::~CallFrame() {
  for (std::size_t index = 0; must_bring_home_ && index < count_; ++index) {
    // The error that ended the call is the one to report.
    if (percuda_array* array = array_at(index)) guarded(nullptr, [&] { array->memory->bring_home(); });
  }
}

runtime::CallOptions CallFrame::options() const {
  runtime::CallOptions options{.engine = to_engine(call_.engine),
                               .device = call_.has_device ? std::optional(call_.device) : std::nullopt,
                               .stream = std::bit_cast<cuda::Stream>(call_.stream),
                               .cancelled = call_.cancellation ? &call_.cancellation->cancelled : nullptr,
                               .wants_list = wants_list(call_.context),
                               .is_void = call_.context == PERCUDA_CONTEXT_VOID,
                               .keeps_false = call_.keeps_false,
                               .seed = call_.seed,
                               .generator = call_.generator,
                               .is_repeatable = call_.is_repeatable};
  if (call_.should_stop)
    options.should_stop = [this] { return call_.should_stop(call_.should_stop_context); };
  if (call_.print) {
    options.print = [this](Channel channel, std::string_view text) {
      call_.print(call_.print_context, from_channel(channel), {text.data(), text.size()});
    };
  }
  return options;
}

bool CallFrame::needs_no_delivery() const {
  for (std::size_t index = 0; index < count_; ++index) {
    if (!is_written(index)) continue;
    if (given(index).kind == PERCUDA_VALUE_LIST) return false;
    const percuda_array* const array = array_at(index);
    if (array && (array->layout || array->is_bool || (array->memory->is_borrowed() && !array->home_device)))
      return false;
  }
  return true;
}

void CallFrame::note_written(std::vector<bool> written) {
  written_ = std::move(written);
  for (std::size_t index = 0; runner_.is_plain() && index < count_; ++index) check_access(index);
  for (std::size_t index = 0; call_.written && index < call_.argument_count; ++index) {
    call_.written[index] = is_written(index);
  }
}

void CallFrame::deliver(std::vector<bool> written) {
  note_written(std::move(written));
  for (std::size_t index = 0; index < count_; ++index) {
    if (array_at(index)) deliver_array(index);
  }
  must_bring_home_ = false;
  lists_.deliver();
}

void CallFrame::deliver_array(std::size_t index) {
  percuda_array& array = *array_at(index);
  const auto* const held = std::get_if<runtime::ArrayPtr>(&values_[index]);
  if (!held) return array.memory->bring_home();
  const runtime::ArrayPtr& result = *held;
  if (is_written(index) && array.is_bool) runtime::make_truths(*result);
  if (is_written(index) && array.layout) {
    scatter(*result, *array.memory, *array.layout);
  } else if (is_written(index) && result != array.memory) {
    if (!array.memory->is_borrowed()) {
      array.memory = result;
    } else if (result->size() > 0) {
      fail(Code::Argument,
           fmt::format("{} is empty and borrowed, so it cannot take the grid's shape", name_at(index)),
           "pass a buffer of that shape");
    }
  }
  if (must_bring_home_) array.memory->bring_home();
}

const percuda_value& CallFrame::given(std::size_t index) const {
  return index < call_.argument_count ? call_.arguments[index]
                                      : call_.variables[index - call_.argument_count];
}

percuda_array* CallFrame::array_at(std::size_t index) const {
  return given(index).kind == PERCUDA_VALUE_ARRAY ? given(index).as.array : nullptr;
}

bool CallFrame::is_written(std::size_t index) const {
  if (runner_.is_plain() && index >= call_.argument_count) {
    return array_at(index) && array_at(index)->layout && array_at(index)->memory->is_writable();
  }
  if (runner_.is_plain()) return index < written_.size() && written_[index];
  const auto& parameters = runner_.parameters();
  return index < call_.argument_count && index < parameters.size() && parameters[index].written;
}

bool CallFrame::is_subscripted(std::size_t index) const {
  const auto& parameters = runner_.parameters();
  return index < call_.argument_count && index < parameters.size() && parameters[index].rank_by_use > 0;
}

std::string CallFrame::name_at(std::size_t index) const {
  if (index >= call_.argument_count) return "an outer variable";
  const auto& parameters = runner_.parameters();
  return index < parameters.size() ? "$" + parameters[index].name : fmt::format("argument {}", index + 1);
}

runtime::Argument CallFrame::convert(std::size_t index) {
  const percuda_value& value = given(index);
  if (value.kind == PERCUDA_VALUE_LIST) return lists_.add(required(value.as.list, "list"), is_written(index));
  if (value.kind != PERCUDA_VALUE_ARRAY) return to_item(value);
  const percuda_array& array = required(value.as.array, "array");
  if (!array.memory->is_borrowed()) return array.memory;
  check_access(index);
  must_bring_home_ = true;
  array.memory->bring_home();
  if (array.is_scalar && !is_subscripted(index))
    return Scalar{
        load_element(array.memory->storage(), array.memory->on_host(runtime::Access::Read).data(), 0)};
  return array.layout ? gathered(index) : array.memory;
}

void CallFrame::check_access(std::size_t index) const {
  const percuda_array* array = array_at(index);
  if (!array) return;
  if (is_written(index) && !array->memory->is_writable()) {
    fail(Code::Argument, index < runner_.parameters().size() ? runner_.parameters()[index].span : Span{},
         fmt::format("the kernel writes {}, which is read-only", name_at(index)));
  }
  if (array->layout) check_unshared(index);
}

runtime::ArrayPtr CallFrame::gathered(std::size_t index) {
  const percuda_array* array = array_at(index);
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    if (array_at(earlier) == array) return std::get<runtime::ArrayPtr>(values_[earlier]);
  }
  return gather(*array->memory, *array->layout);
}

// The runner sees only the gathered copy of a strided buffer, so it cannot tell what that shares.
void CallFrame::check_unshared(std::size_t index) const {
  const percuda_array* array = array_at(index);
  if (is_written(index) && array->layout->may_overlap_itself()) {
    fail(Code::Alias,
         fmt::format("alias: the kernel writes {}, whose strides let its elements overlap", name_at(index)));
  }
  for (std::size_t other = 0; other < count_; ++other) {
    const percuda_array* rival = array_at(other);
    if (!rival || rival == array || !(is_written(index) || is_written(other))) continue;
    if (rival->memory->overlaps(*array->memory)) {
      fail(Code::Alias,
           fmt::format("alias: {} and {} may share memory, and the kernel writes one of them", name_at(index),
                       name_at(other)),
           "pass a copy of one");
    }
  }
}

}  // namespace percuda::api
