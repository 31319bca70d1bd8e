#include "src/core/records.hpp"

#include "src/support/diagnostic.hpp"

namespace percuda::core {

void refuse_handing_back(std::string_view key, Span kernel) {
  if (key == cell_key) not_supported(kernel, "handing back a reference to a scalar", "hand back its value");
  if (key == closure_key || key == method_key)
    not_supported(kernel, "handing back a reference to a sub", "keep it within the kernel");
  if (key == message_key) {
    not_supported(kernel, "handing back a caught message that has values in it, as in $@",
                  "die with literal text, or with a reference to a hash");
  }
}

}  // namespace percuda::core
