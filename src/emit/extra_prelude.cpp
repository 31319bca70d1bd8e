#include "src/emit/extra_prelude.hpp"

#include <algorithm>

#include "src/emit/boxed_prelude.hpp"
#include "src/emit/drand48_prelude.hpp"
#include "src/emit/random_prelude.hpp"
#include "src/emit/text_prelude.hpp"
#include "src/emit/tower_prelude.hpp"
#include "src/ir/walk.hpp"

namespace percuda::emit {
namespace {

bool calls_any(const ir::Kernel& kernel, ir::Intrinsic first, ir::Intrinsic last) {
  bool found =
      std::ranges::any_of(kernel.subs, [&](const ir::Kernel& sub) { return calls_any(sub, first, last); });
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      const auto* intrinsic = expr->as<ir::Intrinsic>();
      found |= intrinsic && *intrinsic >= first && *intrinsic <= last;
    });
  });
  return found;
}

}  // namespace

std::string extra_prelude(const ir::Kernel& kernel) {
  using enum ir::Intrinsic;
  std::string text;
  if (!kernel.lists.empty() || ir::goes_beyond_numbers(kernel.body)) text += boxed_prelude;
  if (calls_any(kernel, HasBytes, LeadingNumberIn)) text += text_prelude;
  if (calls_any(kernel, BoxedAdd, MayHideInteger)) text += tower_prelude;
  if (calls_any(kernel, Uniform, Uniform)) text += random_prelude;
  if (kernel.generator || calls_any(kernel, Drand48At, Drand48At)) text += drand48_prelude;
  return text;
}

}  // namespace percuda::emit
