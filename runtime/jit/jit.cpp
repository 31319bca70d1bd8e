#include "runtime/jit/jit.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mutex>
#include <stdexcept>
#include <system_error>

#include "runtime/cache/cache.hpp"
#include "runtime/jit/module_file.hpp"
#include "runtime/jit/opencl_entry.hpp"
#include "runtime/jit/target.hpp"
#include "runtime/threads/abandonable.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/support/deadline.hpp"

namespace percuda::jit {
namespace {

using Problem = percuda::Code;

[[noreturn]] void fail_internally(std::string_view what, const std::exception& error) {
  fail(Problem::Internal, fmt::format("{}:\n{}", what, error.what()),
       "this is a bug in PerCUDA; until it is fixed, another engine can run the kernel");
}

Code link(const std::string& object_file) {
  try {
    const threads::ForkDelay delay;  // The loader has locks.
    return Code(link_object(object_file));
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_enough_memory) throw std::bad_alloc();
    fail(Problem::Unavailable, fmt::format("the system refuses memory for compiled code ({})", error.what()));
  } catch (const std::runtime_error& error) {
    fail_internally("the generated code could not be linked", error);
  }
}

// libpercuda_llvm.so, which is loaded by the first compile and stays.
class LlvmModule {
 public:
  // Never destroyed: another thread may be compiling while the program exits.
  static LlvmModule& get() {
    const threads::ForkDelay delay;
    static auto* const module = new LlvmModule;
    return *module;
  }

  std::optional<Diagnostic> why_unavailable() const {
    const std::lock_guard lock(failure_mutex_);
    return failure_;
  }

  // The module's file stands for LLVM's version, since it names the libraries that it needs.
  cache::Key key_for(const std::string& cpp_text, const std::string& cpu) const {
    return cache::Key{"cpu", cpp_text, file_.version, cpu, host_};
  }

  Code build(const std::string& cpp_text, const std::string& cpu, const cache::Cache& store) {
    const std::lock_guard lock(llvm_mutex_);
    Deadline::poll();  // The wait may have been long, and for this very text.
    const cache::Key key = key_for(cpp_text, cpu);
    if (const std::optional<std::string> object = store.find(key)) return link(*object);
    const std::string object = compile(cpp_text, cpu);
    Code code = link(object);
    store.insert(key, object);
    return code;
  }

  cache::Key key_for(const std::string& cuda_text, const OpenClOptions& options) const {
    return cache::Key{"opencl",
                      cuda_text,
                      file_.version,
                      options.has_doubles ? "doubles" : "",
                      options.threads_stay_together ? "together" : "",
                      options.has_barriers ? "barriers" : ""};
  }

  OpenClProgram to_opencl(const std::string& cuda_text, const OpenClOptions& options) {
    const std::lock_guard lock(llvm_mutex_);
    Deadline::poll();
    if (!toolchain_) load();
    try {
      return toolchain_->to_opencl(cuda_text, options);
    } catch (const std::runtime_error& error) {
      fail_internally("the generated CUDA could not be made into OpenCL", error);
    }
  }

  // What `use` makes with the toolchain, or `otherwise` if there is none.
  template <class Result, class Use>
  Result if_available(const Use& use, Result otherwise) {
    const std::lock_guard lock(llvm_mutex_);
    try {
      if (!toolchain_) load();
    } catch (const Error&) {
      return otherwise;
    }
    return use(*toolchain_);
  }

 private:
  LlvmModule() {
    try {
      file_ = find_module();
    } catch (const Error& error) {
      failure_ = error.diagnostic();
    }
  }

  void load() {
    if (std::optional<Diagnostic> failure = why_unavailable()) throw Error(std::move(*failure));
    if (void* const handle = dlopen(file_.path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      toolchain_ = static_cast<const Toolchain*>(dlsym(handle, toolchain_symbol));
    }
    if (toolchain_) return;
    const std::lock_guard lock(failure_mutex_);
    failure_ = {.code = Problem::Unavailable,
                .message = fmt::format("LLVM could not be loaded ({})", dlerror()),
                .help =
                    "install the libraries of LLVM and Clang, in the version that PerCUDA was built with "
                    "(Debian and Ubuntu: libclang-cppVERSION)"};
    throw Error(*failure_);
  }

  std::string compile(const std::string& cpp_text, const std::string& cpu) {
    if (!toolchain_) load();
    try {
      return toolchain_->compile(cpp_text, cpu);
    } catch (const std::runtime_error& error) {
      if (!cpu.empty()) check_name_of(cpu);
      fail_internally("LLVM rejected the generated C++", error);
    }
  }

  // If even an empty text fails, the name is at fault. Clang's log lists the names that it knows.
  void check_name_of(const std::string& cpu) const {
    try {
      toolchain_->compile("", cpu);
    } catch (const std::runtime_error& error) {
      fail(Problem::Option, fmt::format("PERCUDA_CPU is '{}', which is not a processor that LLVM knows", cpu),
           fmt::format("unset it to use this machine's own. Clang says:\n{}", error.what()));
    }
  }

  ModuleFile file_;
  std::string host_ = host_fingerprint();
  threads::ForkSafeMutex llvm_mutex_;  // A child must not inherit LLVM's own locks held.
  const Toolchain* toolchain_ = nullptr;
  mutable threads::ForkSafeMutex failure_mutex_;  // Apart, so that asking does not wait for a compile.
  std::optional<Diagnostic> failure_;
};

}  // namespace

std::optional<Diagnostic> why_unavailable() { return LlvmModule::get().why_unavailable(); }

AnyFunction* Code::find(const std::string& name) const {
  const auto found = object_.functions.find(name);
  if (found == object_.functions.end()) {
    fail(Problem::Internal, fmt::format("the generated C++ has no function '{}'", name));
  }
  return found->second;
}

std::optional<Code> find_cached(const std::string& cpp_text) {
  const auto object = cache::Cache::of_user().find(LlvmModule::get().key_for(cpp_text, chosen_cpu()));
  if (!object) return std::nullopt;
  return link(*object);
}

Code build(const std::string& cpp_text) {
  if (std::optional<Code> cached = find_cached(cpp_text)) return std::move(*cached);
  return threads::result_of_abandonable([cpp_text, cpu = chosen_cpu(), store = cache::Cache::of_user()] {
    return LlvmModule::get().build(cpp_text, cpu, store);
  });
}

OpenClProgram as_opencl(const std::string& cuda_text, const OpenClOptions& options) {
  const cache::Key key = LlvmModule::get().key_for(cuda_text, options);
  const cache::Cache store = cache::Cache::of_user();
  if (const std::optional<std::string> entry = store.find(key)) return program_in(*entry);
  return threads::result_of_abandonable([=] {
    OpenClProgram program = LlvmModule::get().to_opencl(cuda_text, options);
    store.insert(key, entry_for(program));
    return program;
  });
}

std::vector<CudaKernel> kernels_in_cuda(const std::string& file, const std::string& text) {
  const auto read = [&](const Toolchain& tools) { return tools.read_kernels(file, text); };
  return LlvmModule::get().if_available(read, std::vector<CudaKernel>{});
}

std::string formatted(const std::string& text) {
  return LlvmModule::get().if_available([&](const Toolchain& tools) { return tools.reformat(text); }, text);
}

}  // namespace percuda::jit
