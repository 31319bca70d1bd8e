// Going on past Perl that is outside the subset, so that all such places are listed at once.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/lower/library.hpp"
#include "src/lower/lowerer.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/deadline.hpp"
#include "src/syntax/children.hpp"

namespace percuda::core {
namespace {

constexpr std::size_t most_refusals = 50;
// The parser bounds each sub alone. This bounds the recursion of every walk once they are put together.
constexpr int most_levels = 1000;

// Throws if the expression is refused wherever it stands.
void refuse_on_sight(const ast::Expr& expr) {
  if (const auto* other = expr.as<ast::Unsupported>())
    not_supported(expr.span, other->construct, other->way_round);
  const auto* called = expr.as<ast::Call>();
  if (const auto way_round = called && !called->ampersand ? way_round_function(called->name) : std::nullopt) {
    // These two may be printed.
    if (called->name != "join" && called->name != "sprintf") {
      not_supported(expr.span, "`" + called->name + "`", *way_round);
    }
  }
}

auto place_of(const Diagnostic& diagnostic) {
  const Location where = diagnostic.location.value_or(Location{});
  return std::tuple(where.file, where.line, where.column);
}

}  // namespace

// Leaves the frames as they were, if `build` is refused.
std::optional<Diagnostic> Lowerer::refusal_of(const std::function<void()>& build) {
  const std::size_t depth = frames_.size();
  const std::size_t lexicals = frame().lexicals.size();
  const std::size_t loops = frame().loops.size();
  const int branch_depth = frame().branch_depth;
  Diagnostic refusal;
  try {
    build();
    return std::nullopt;
  } catch (const Error& error) {
    refusal = error.diagnostic();
    if (refusal.code != Code::NotSupported || refusals_.size() >= most_refusals || builder_.is_full()) throw;
  }
  while (frames_.size() > depth) frames_.pop_back();
  frame().lexicals.resize(lexicals);
  frame().loops.resize(loops);
  frame().branch_depth = branch_depth;
  return refusal;
}

Restore<int> Lowerer::one_level_deeper(Span span) {
  Deadline::poll();
  if (levels_ == most_levels) {
    not_supported(at(span),
                  fmt::format("code that is over {} levels deep once its helpers and constants are inlined",
                              most_levels),
                  "split it into several statements, with variables for the parts");
  }
  return {levels_, levels_ + 1};
}

// The rest of a refused statement is only looked over, and its variables are declared for those after it.
void Lowerer::noting_refusals(const ast::Stmt& stmt, const std::function<void()>& build) {
  const auto note = [&](const std::function<void()>& attempt) {
    const std::optional<Diagnostic> refusal = refusal_of(attempt);
    if (refusal) refusals_.push_back(*refusal);
    return refusal.has_value();
  };
  if (!note(build)) return;
  for_each_expr(ast::children_of(stmt), [&](const ast::Expr& expr) {
    note([&] { refuse_on_sight(expr); });
    const auto* declared = expr.as<ast::Declaration>();
    if (!declared) return;
    for (const ast::ExprPtr& target : declared->targets) {
      if (const auto* named = target->as<ast::Variable>())
        declare(named->name, make_undef(expr.span), expr.span);
    }
  });
}

void Lowerer::raise_refusals() {
  if (refusals_.empty()) return;
  std::ranges::stable_sort(refusals_, {}, place_of);
  const auto repeats = std::ranges::unique(refusals_, {}, place_of);
  refusals_.erase(repeats.begin(), repeats.end());
  Diagnostic all = refusals_.front();
  for (const Diagnostic& further : std::span(refusals_).subspan(1)) {
    all.notes.push_back({further.location, "also " + further.message + "; " + further.help});
  }
  throw Error(std::move(all));
}

}  // namespace percuda::core
