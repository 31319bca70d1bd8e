#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <vector>

#include "runtime/api/handles.hpp"
#include "runtime/api/list_arguments.hpp"

namespace percuda::api {

// The values of one call, as the runner takes them. With up to 16 of them, all dense, it allocates nothing.
class CallFrame {
 public:
  CallFrame(const runtime::Runner& runner, const percuda_call& call);
  // Leaves borrowed memory as the only valid copy after an error too, since its owner may write it next.
  ~CallFrame();
  CallFrame(const CallFrame&) = delete;
  CallFrame& operator=(const CallFrame&) = delete;

  std::span<runtime::Argument> arguments() { return std::span(values_).first(call_.argument_count); }
  std::span<runtime::Argument> variables() { return std::span(values_).subspan(call_.argument_count); }
  runtime::CallOptions options() const;

  // Whether the host has nothing to do for these values once the kernel has ended.
  bool needs_no_delivery() const;

  // Tells the caller which arguments the kernel may write, and refuses those that it must not.
  void note_written(std::vector<bool> written);
  // After a run: hands what the kernel wrote to the caller's arrays and lists. `written` is the report's.
  void deliver(std::vector<bool> written);

 private:
  const percuda_value& given(std::size_t index) const;
  percuda_array* array_at(std::size_t index) const;
  bool is_written(std::size_t index) const;
  bool is_subscripted(std::size_t index) const;
  std::string name_at(std::size_t index) const;
  runtime::Argument convert(std::size_t index);
  runtime::ArrayPtr gathered(std::size_t index);
  void check_access(std::size_t index) const;
  void check_unshared(std::size_t index) const;
  void deliver_array(std::size_t index);

  const runtime::Runner& runner_;
  const percuda_call& call_;
  std::size_t count_;
  bool must_bring_home_ = false;
  std::vector<bool> written_;  // By a plain kernel; it is known only once it is compiled.
  ListArguments lists_;
  alignas(runtime::Argument) std::array<std::byte, 16 * sizeof(runtime::Argument)> room_;
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
  std::pmr::vector<runtime::Argument> values_{&arena_};
};

}  // namespace percuda::api
