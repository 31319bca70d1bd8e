#include "runtime/cuda/resident_code.hpp"

#include "runtime/cuda/compile.hpp"

namespace percuda::cuda {

Function ResidentCode::function(const std::string& cuda_text, const std::string& name) {
  driver();  // A forked child stops here, before it can meet a lock that another thread held.
  const std::scoped_lock lock(mutex_);
  auto found = by_text_.find(cuda_text);
  if (found == by_text_.end())
    found = by_text_.emplace(cuda_text, build_module(device_, cuda_text, false)).first;
  return found->second.function(name);
}

}  // namespace percuda::cuda
