#include "src/lower/unwinding.hpp"

#include <set>

namespace percuda::core {
namespace {

bool is_death(const Stmt& stmt) {
  const auto* die = stmt.as<Die>();
  return die && (die->code == Code::Died || die->code == Code::Arithmetic);
}

// Has `emit` take the place of each statement, after those inside it.
void replace_each(Builder& builder, Block& code, const std::function<void(Stmt&)>& emit) {
  code = builder.capture([&] {
    for (Stmt& stmt : code) {
      for (Block* inner : blocks_in(stmt)) replace_each(builder, *inner, emit);
      emit(stmt);
    }
  });
}

}  // namespace

void clean_up_at_exits(Builder& builder, Block& code, bool is_caught, const std::function<void()>& clean_up) {
  std::set<LabelId> own_labels;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (const auto* region = stmt.as<Region>()) own_labels.insert(region->label);
  });
  replace_each(builder, code, [&](Stmt& stmt) {
    if (is_caught && is_death(stmt)) {
      for (ExprPtr& value : std::get<Die>(stmt.node).values) value = builder.copy(value);
      clean_up();
    }
    if (stmt.as<Leave>() && !own_labels.contains(stmt.as<Leave>()->label)) clean_up();
    builder.splice({std::move(stmt)});
  });
}

void catch_deaths(Builder& builder, Block& code, const std::function<void(const Die&, Span)>& handle) {
  replace_each(builder, code, [&](Stmt& stmt) {
    if (is_death(stmt)) return handle(*stmt.as<Die>(), stmt.span);
    builder.splice({std::move(stmt)});
  });
}

}  // namespace percuda::core
