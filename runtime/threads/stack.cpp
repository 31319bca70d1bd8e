#include "runtime/threads/stack.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "src/support/diagnostic.hpp"
#include "src/support/restore.hpp"

#ifdef PERCUDA_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#endif

namespace percuda::threads {
namespace {

using Stack = std::span<std::byte>;

constexpr std::size_t spare_stack_bytes = 2 * stack_for_compiling;

// The stack that this thread is on, once that has been asked.
constinit thread_local std::optional<Stack> current_stack;

Stack stack_of_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(bottom), bytes};
}

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* bottom) const { munmap(bottom, bytes); }
};

using MappedStack = std::unique_ptr<std::byte, Unmap>;

// Its lowest page is a guard.
MappedStack map_stack(std::size_t bytes) {
  void* const bottom = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (bottom == MAP_FAILED)
    fail(Code::Memory, fmt::format("out of memory: cannot reserve a stack of {} MiB", bytes >> 20));
  mprotect(bottom, getpagesize(), PROT_NONE);
  return {static_cast<std::byte*>(bottom), {bytes}};
}

// Not a thread_local, which would be gone by the time that a program's static objects free their kernels.
const pthread_key_t spare_stack_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* bottom) { munmap(bottom, spare_stack_bytes); });
  return key;
}();

// One stay on another stack.
class Visit {
 public:
  Visit(Stack stack, FunctionRef<void()> body) : stack_(stack), body_(body) {}

  void run() {
    const Restore on_that_stack(current_stack, stack_);
    ucontext_t home;
    ucontext_t away;
    getcontext(&away);
    away.uc_stack = {.ss_sp = stack_.data(), .ss_size = stack_.size()};
    away.uc_link = &home;
    makecontext(&away, start, 0);
    starting = this;
    announce_switch(&home_state_, stack_);
    swapcontext(&home, &away);
    confirm_switch(home_state_);
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  // Its frame must outlast the last switch, at which AddressSanitizer drops the frames that it watches.
  [[gnu::no_sanitize_address]] static void start() {
    Visit& visit = *std::exchange(starting, nullptr);
    const Stack home = confirm_switch(nullptr);
    try {
      visit.body_();
    } catch (...) {
      visit.thrown_ = std::current_exception();
    }
    announce_switch(nullptr, home);
  }

  // AddressSanitizer must be told which stack is in use.
#ifdef PERCUDA_ADDRESS_SANITIZER
  [[gnu::no_sanitize_address]] static void announce_switch(void** state, Stack to) {
    __sanitizer_start_switch_fiber(state, to.data(), to.size());
  }
  static Stack confirm_switch(void* state) {
    const void* bottom = nullptr;
    std::size_t bytes = 0;
    __sanitizer_finish_switch_fiber(state, &bottom, &bytes);
    return {static_cast<std::byte*>(const_cast<void*>(bottom)), bytes};
  }
#else
  static void announce_switch(void** /*state*/, Stack /*to*/) {}
  static Stack confirm_switch(void* /*state*/) { return {}; }
#endif

  static inline constinit thread_local Visit* starting = nullptr;  // makecontext can pass only ints.

  Stack stack_;
  FunctionRef<void()> body_;
  void* home_state_ = nullptr;
  std::exception_ptr thrown_;
};

// The thread's spare stack, for as long as it lives. A nested one finds none, and maps another.
class SpareStack {
 public:
  SpareStack() : memory_(static_cast<std::byte*>(pthread_getspecific(spare_stack_key)), {spare_stack_bytes}) {
    pthread_setspecific(spare_stack_key, nullptr);
    if (!memory_) memory_ = map_stack(spare_stack_bytes);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    if (!pthread_getspecific(spare_stack_key)) pthread_setspecific(spare_stack_key, memory_.release());
  }

  Stack get() const { return {memory_.get(), spare_stack_bytes}; }

 private:
  MappedStack memory_;
};

}  // namespace

std::size_t stack_room() {
  if (!current_stack) current_stack = stack_of_thread();
  const std::uintptr_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(current_stack->data());
  return room < current_stack->size() ? room : 0;
}

void on_spare_stack(FunctionRef<void()> body) {
  const SpareStack spare;
  Visit(spare.get(), body).run();
}

void on_new_stack(std::size_t bytes, FunctionRef<void(std::uintptr_t bottom)> body) {
  const MappedStack stack = map_stack(bytes);
  Visit({stack.get(), bytes}, [&] { body(reinterpret_cast<std::uintptr_t>(stack.get())); }).run();
}

}  // namespace percuda::threads
