#include "src/core/alias_guards.hpp"

#include <algorithm>

namespace percuda::core {
namespace {

bool may_move_elements(const Block& block) {
  bool moves = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    moves |= stmt.as<Call>() || (stmt.as<Edit>() && drops_elements(stmt.as<Edit>()->how));
  });
  return moves;
}

bool has_guard(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* die = stmt.as<Die>()) found |= die->guess == Guess::CopyWillDo;
    if (const auto* call = stmt.as<Call>()) found |= !call->originals.empty() || !call->held_by_index.empty();
    if (const auto* count = stmt.as<Count>()) found |= count->over && may_move_elements(count->body);
  });
  return found;
}

}  // namespace

Die alias_guard(std::string_view construct, std::string_view way_round) {
  return {.text = {"not supported: " + std::string(construct)},
          .code = Code::NotSupported,
          .help = std::string(way_round),
          .guess = Guess::CopyWillDo};
}

bool may_need_aliases(const Kernel& kernel) {
  return kernel.is_plain() && !kernel.has_aliases &&
         (has_guard(kernel.body) || std::ranges::any_of(kernel.subs, has_guard, &Sub::body));
}

}  // namespace percuda::core
