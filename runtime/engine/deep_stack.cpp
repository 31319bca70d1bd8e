#include "runtime/engine/deep_stack.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <memory>

#include "src/support/diagnostic.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace percuda::runtime {
namespace {

// Only the pages that are reached take memory.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;
// For the last call, and for what it asks of the runtime and the host.
constexpr std::size_t spare_bytes = std::size_t{4} << 20;

struct Unmap {
  void operator()(std::byte* stack) const { munmap(stack, stack_bytes); }
};

struct Stack {
  const std::byte* bottom = nullptr;
  std::size_t size = 0;
};

// AddressSanitizer must be told which stack is in use.
#ifdef __SANITIZE_ADDRESS__
void leave_for(Stack stack) { __sanitizer_start_switch_fiber(nullptr, stack.bottom, stack.size); }
Stack arrive() {
  const void* bottom = nullptr;
  std::size_t size = 0;
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  return {static_cast<const std::byte*>(bottom), size};
}
#else
void leave_for(Stack /*stack*/) {}
Stack arrive() { return {}; }
#endif

struct Visit {
  FunctionRef<void(std::uintptr_t)> body;
  std::uintptr_t limit;
  std::exception_ptr thrown;
};

// makecontext passes only ints.
void start_visit(unsigned high, unsigned low) {
  Visit& visit =
      *reinterpret_cast<Visit*>(std::uintptr_t{high} << 32 | low);  // NOLINT(performance-no-int-to-ptr)
  const Stack home = arrive();
  try {
    visit.body(visit.limit);
  } catch (...) {
    visit.thrown = std::current_exception();
  }
  leave_for(home);
}

}  // namespace

void on_deep_stack(FunctionRef<void(std::uintptr_t limit)> body) {
  auto* const mapped =
      static_cast<std::byte*>(mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
  if (mapped == MAP_FAILED) fail(Code::Memory, "out of memory: cannot reserve a stack for recursion");
  const std::unique_ptr<std::byte, Unmap> stack(mapped);
  Visit visit{body, reinterpret_cast<std::uintptr_t>(mapped) + spare_bytes};

  ucontext_t home;
  ucontext_t away;
  getcontext(&away);
  away.uc_stack = {.ss_sp = mapped, .ss_size = stack_bytes};
  away.uc_link = &home;
  const auto address = reinterpret_cast<std::uintptr_t>(&visit);
  makecontext(&away, reinterpret_cast<void (*)()>(start_visit), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
  leave_for({mapped, stack_bytes});
  swapcontext(&home, &away);
  arrive();
  if (visit.thrown) std::rethrow_exception(visit.thrown);
}

}  // namespace percuda::runtime
