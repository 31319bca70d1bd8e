#include "src/lower/refusals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/lower/library.hpp"
#include "src/lower/lowering.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/deadline.hpp"
#include "src/syntax/children.hpp"

namespace percuda::core {
namespace {

constexpr std::size_t most_refusals = 50;
// The parser bounds each sub alone. This bounds the recursion of every walk once they are put together.
constexpr int most_levels = 1000;

// Throws if the expression is refused wherever it stands.
void refuse_on_sight(const ast::Expr& expr, bool host_takes_calls) {
  if (const auto* other = expr.as<ast::Unsupported>())
    not_supported(expr.span, other->construct, other->way_round);
  const auto* called = expr.as<ast::Call>();
  if (!called || called->ampersand || (host_takes_calls && HostCalls::is_function_of_host(called->name)))
    return;
  if (const auto way_round = way_round_function(called->name))
    not_supported(expr.span, "`" + called->name + "`", *way_round);
}

auto place_of(const Diagnostic& diagnostic) {
  const Location where = diagnostic.location.value_or(Location{});
  return std::tuple(where.file, where.line, where.column);
}

}  // namespace

Stmt refusal(Span span, const std::string& construct, std::string way_round) {
  return {span, Die{{"not supported: " + construct}, {}, Code::NotSupported, std::move(way_round)}};
}

Refusals::Refusals(Lowering& all)
    : offer_(all.offer), kernel_(all.kernel), builder_(all.builder), frames_(all.frames) {}

// Leaves the frames as they were, if `build` is refused.
std::optional<Diagnostic> Refusals::refusal_of(const std::function<void()>& build) {
  const std::size_t depth = frames_.depth();
  const std::size_t lexicals = frames_.top().lexicals.size();
  const std::size_t loops = frames_.top().loops.size();
  const int branch_depth = frames_.top().branch_depth;
  Diagnostic refusal;
  try {
    build();
    return std::nullopt;
  } catch (const Error& error) {
    refusal = error.diagnostic();
    const bool is_for_run =
        is_deferring_ && (refusal.code == Code::Argument || refusal.code == Code::UnknownName);
    if ((refusal.code != Code::NotSupported && !is_for_run) || refusals_.size() >= most_refusals ||
        builder_.is_full())
      throw;
  }
  while (frames_.depth() > depth) frames_.pop();
  frames_.top().lexicals.resize(lexicals);
  frames_.top().loops.resize(loops);
  frames_.top().branch_depth = branch_depth;
  return refusal;
}

std::optional<Diagnostic> Refusals::set_aside(const std::function<void()>& build) {
  const std::size_t known = refusals_.size();
  std::optional<Diagnostic> refusal = refusal_of(build);
  if (refusals_.size() > known) refusal = refusals_[known];
  refusals_.resize(known);
  return refusal;
}

bool Refusals::deferring(Span span, const std::function<void()>& build) {
  const Restore deferred(is_deferring_, true);
  Block code;
  const std::optional<Diagnostic> refused = refusal_of([&] { code = builder_.capture(build); });
  if (refused) code = {{span, Die{{refused->message}, {}, Code::NotSupported, refused->help}}};
  builder_.splice(std::move(code));
  return !refused;
}

// Where perl may not run the call, a branch in someone else's file must not keep the rest from being
// compiled.
bool Refusals::is_cold_in_module(const ast::Stmt& stmt) const {
  return offer_ && offer_->takes_calls && frames_.top().branch_depth > 0 && stmt.span.source &&
         stmt.span.source->name() != kernel_.span.source->name();
}

Restore<int> Refusals::one_level_deeper(Span span) {
  Deadline::poll();
  if (levels_ == most_levels) {
    not_supported(frames_.shown(span),
                  fmt::format("code that is over {} levels deep once its helpers and constants are inlined",
                              most_levels),
                  "split it into several statements, with variables for the parts");
  }
  return {levels_, levels_ + 1};
}

// The rest of a refused statement is only looked over, and its variables are declared for those after it.
void Refusals::noting_refusals(const ast::Stmt& stmt, const std::function<void()>& build) {
  const auto note = [&](const std::function<void()>& attempt) {
    const std::optional<Diagnostic> refusal = refusal_of(attempt);
    if (refusal) refusals_.push_back(*refusal);
    return refusal.has_value();
  };
  const bool defers = is_deferring_ || is_cold_in_module(stmt);
  if (defers ? deferring(frames_.shown(stmt.span), build) : !note(build)) return;
  for_each_expr(ast::children_of(stmt), [&](const ast::Expr& expr) {
    if (!defers) note([&] { refuse_on_sight(expr, offer_ && offer_->takes_calls); });
    const auto* declared = expr.as<ast::Declaration>();
    if (!declared) return;
    for (const ast::ExprPtr& target : declared->targets) {
      if (const auto* named = target->as<ast::Variable>())
        frames_.declare(named->name, make_undef(expr.span), expr.span);
    }
  });
}

void Refusals::raise_refusals() {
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
