#include "src/standalone/choose_loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/ir/walk.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/standalone/spelling.hpp"

namespace percuda::standalone {
namespace {

// The Offload, if the statement is the test of credit that leads to one.
const ir::Stmt* request_in(const ir::Stmt& stmt) {
  const auto* credit = stmt.as<ir::If>();
  if (!credit) return nullptr;
  const auto found = std::ranges::find_if(credit->then, [](const ir::Stmt& inner) {
    return parallel::routine_in(inner, ir::Routine::Offload) != nullptr;
  });
  return found == credit->then.end() ? nullptr : &*found;
}

class LoopChooser {
 public:
  LoopChooser(parallel::Parallelised& made, bool sizes_are_small, std::vector<std::string>& warnings)
      : made_(made), sizes_are_small_(sizes_are_small), warnings_(warnings) {}

  Loops choose() && {
    visit(made_.host.body);
    return std::move(loops_);
  }

 private:
  enum class Inner { Wanted, Skipped };  // The offloads inside a loop.

  // A loop's serial form is either in the test after its request, or all that follows that test.
  void visit(const ir::Block& block) {
    for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
      const ir::Stmt* request = request_in(*stmt);
      if (!request) {
        ir::for_each_block(*stmt, [&](const ir::Block& inner) { visit(inner); });
      } else if (take(*request) == Inner::Skipped) {
        ++stmt;
        if (ir::conditional_exit(*stmt)) return;
      }
    }
  }

  Inner take(const ir::Stmt& request) {
    const std::size_t number = number_in(request.as<ir::Perform>()->operands[0]);
    parallel::Offload& offload = made_.offloads[number];
    if (offload.is_only_for_cpu) return Inner::Wanted;
    // Any offload without a verdict has a loop around it or in it that can still go to the GPU.
    const auto verdict =
        std::ranges::find(made_.verdicts, std::optional(number), &parallel::Verdict::offload);
    const bool is_outermost = verdict != made_.verdicts.end();
    const bool is_sort = offload.kind == parallel::Offload::Kind::Sort;
    for (parallel::Part& part : offload.parts) part.kernel.name = numbered(part.kernel.name, symbols_);
    std::variant<Loop, Obstacle> prepared = prepare_loop(std::move(offload), sizes_are_small_);
    if (const auto* obstacle = std::get_if<Obstacle>(&prepared)) {
      if (is_sort || (is_outermost && !verdict->is_reordered)) warn(*obstacle, request.span);
      return Inner::Wanted;
    }
    Loop& loop = loops_.emplace(number, std::get<Loop>(std::move(prepared))).first->second;
    if (!is_outermost) return Inner::Wanted;
    loop.is_nest = verdict->is_reordered;
    return loop.needs_inner_loops() ? Inner::Wanted : Inner::Skipped;
  }

  void warn(const Obstacle& obstacle, Span loop) {
    const std::string warning =
        fmt::format("{}warning: a loop runs on the host, because of {}{}{}",
                    place_of(obstacle.span.source ? obstacle.span : loop), obstacle.construct,
                    obstacle.way_round.empty() ? "" : "; ", obstacle.way_round);
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
  }

  parallel::Parallelised& made_;
  const bool sizes_are_small_;
  std::vector<std::string>& warnings_;
  Loops loops_;
  std::map<std::string, int> symbols_;
};

}  // namespace

Loops choose_loops(parallel::Parallelised& made, bool sizes_are_small, std::vector<std::string>& warnings) {
  Loops loops = LoopChooser(made, sizes_are_small, warnings).choose();
  if (loops.empty() && warnings.empty())
    warnings.push_back(place_of(made.host.span) +
                       "warning: no loop is parallel, so all runs on the host; `percudac explain` says why");
  return loops;
}

}  // namespace percuda::standalone
