#include "runtime/host/host_kernel.hpp"

#include <algorithm>
#include <exception>

#include "runtime/engine/deep_stack.hpp"
#include "runtime/engine/native.hpp"
#include "runtime/engine/printing.hpp"
#include "runtime/engine/snapshots.hpp"
#include "runtime/heap/heap.hpp"
#include "src/analysis/repeatable.hpp"
#include "src/emit/cpu.hpp"
#include "src/passes/fetch_arrays.hpp"

namespace percuda::host {

// One call. Compiled code cannot pass on an exception, so one is kept here, and stops the kernel.
class HostKernel::Run : public pc::Task {
 public:
  Run(const HostKernel& kernel, const runtime::Call& call, const runtime::Interruption& interruption,
      pc::Offloads* server)
      : kernel_(kernel), call_(call), interruption_(interruption) {
    std::vector<std::uint64_t> elements;
    for (std::size_t at = 0; at < call.arrays.size(); ++at) {
      const ir::Array& array = kernel.kernel_.arrays[at];
      // Code with offloads fetches each argument when it needs it.
      if (!kernel.has_offloads_ || array.role != ir::Array::Role::Argument)
        call.arrays[at]->on_host(runtime::access_for(array));
      elements.push_back(reinterpret_cast<std::uintptr_t>(call.arrays[at]->host_address()));
    }
    parameters_ = runtime::words_for(kernel.emitted_, call, elements, *this);
    words = parameters_.data();
    heap = call.heap;
    offloads = server;
    generator = &call.generator;
    should_stop = is_to_stop;
    print = print_message;
    if (!call.snapshots && std::ranges::count(kernel.to_save_, true) > 0)
      no_pages_.resize(call.arrays.size());
    saved_pages = call.snapshots ? call.snapshots->saved_pages() : no_pages_.data();
    save_page = save_page_of;
  }

  void finish() const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (fault.cell == pc::Fault{}.cell) return;
    if (was_stopped_) interruption_.raise(kernel_.kernel_.span);
    const std::optional<Diagnostic> problem =
        call_.heap->problem_at(kernel_.emitted_.sites.at(fault.site).fault->span);
    call_.end_with(problem ? *problem : runtime::describe_fault(kernel_.emitted_, fault, call_));
  }

 private:
  static bool is_to_stop(const pc::Task& task, pc::u64 /*cell*/) {
    const auto& run = static_cast<const Run&>(task);
    return run.was_stopped_ = run.thrown_ || run.interruption_.is_due();
  }

  static void save_page_of(pc::Task& task, pc::u32 array, const void* element) {
    static_cast<Run&>(task).call_.snapshots->save_page(array, static_cast<const std::byte*>(element));
  }

  static void print_message(pc::Task& task, pc::u64 /*cell*/, pc::u32 message, const pc::Boxed* values,
                            pc::u32 count) {
    auto& run = static_cast<Run&>(task);
    try {
      if (!run.thrown_)
        runtime::print_now(run.call_, *run.kernel_.emitted_.messages[message], {values, count});
    } catch (...) {
      run.thrown_ = std::current_exception();
    }
  }

  const HostKernel& kernel_;
  const runtime::Call& call_;
  const runtime::Interruption& interruption_;
  std::vector<pc::u64> parameters_;
  std::vector<pc::SavedPages> no_pages_;
  std::exception_ptr thrown_;
  mutable bool was_stopped_ = false;
};

HostKernel::HostKernel(ir::Kernel kernel)
    : kernel_(std::move(kernel)),
      has_offloads_(ir::has_offload(kernel_.body)),
      to_save_(ir::arrays_to_save(kernel_)),
      emitted_(emit::emit_host(kernel_)),
      code_(jit::build(emitted_.text)),
      entry_(code_.function<void(pc::Task*)>(emitted_.entry)) {}

void HostKernel::run(const runtime::Call& call, const runtime::Interruption& interruption,
                     pc::Offloads* offloads) const {
  runtime::watch_heap(call, interruption, kernel_.span);
  Run run(*this, call, interruption, offloads);
  if (kernel_.subs.empty()) {
    entry_(&run);
  } else {
    runtime::on_deep_stack([&](std::uintptr_t limit) {
      run.stack_limit = limit;
      entry_(&run);
    });
  }
  run.finish();
}

}  // namespace percuda::host
