#include "runtime/devices/code.hpp"

#include "runtime/devices/device.hpp"

namespace percuda::devices {
namespace {

constinit thread_local std::uint64_t launches = 0;

}  // namespace

std::uint64_t launches_by_this_thread() { return launches; }

void Function::count_launch() { ++launches; }

const Function& ResidentCode::function(const std::string& cuda_text, const std::string& name) {
  device_.refuse_after_fork();  // Before it can meet a lock that another thread held.
  const std::scoped_lock lock(mutex_);
  Loaded& loaded = by_text_[cuda_text];
  if (!loaded.module) loaded.module = device_.build({cuda_text});
  std::unique_ptr<Function>& found = loaded.functions[name];
  if (!found) found = loaded.module->entry(name);
  return *found;
}

}  // namespace percuda::devices
