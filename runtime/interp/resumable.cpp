#include "runtime/interp/resumable.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/block.hpp"

namespace percuda::interp {
namespace {

constexpr Flow has_met = has_failed - 1;

auto source_function(ir::Routine shuffle) {
  switch (shuffle) {
    case ir::Routine::ShuffleUp: return pc::source_of_shuffle_up;
    case ir::Routine::ShuffleDown: return pc::source_of_shuffle_down;
    case ir::Routine::ShuffleXor: return pc::source_of_shuffle_xor;
    default: return pc::source_of_shuffle;
  }
}

bool meets(const ir::Stmt& stmt) { return ir::has_meetings({&stmt, 1}); }

}  // namespace

Resumable::Resumable(Machine& machine, const ir::Block& body, CompileOrdinary compile_ordinary,
                     const runtime::Interruption& interruption)
    : machine_(machine),
      compile_ordinary_(std::move(compile_ordinary)),
      interruption_(interruption),
      body_(block(body)) {}

void Resumable::run(pc::Post& post, int lane) {
  post_ = &post;
  lane_ = lane;
  if (body_->run() != has_met) post.state = pc::Post::State::Ended;
}

Step Resumable::block(std::span<const ir::Stmt> body) {
  struct Part {
    Step step;
    int meetings_to_end;
  };
  std::vector<Part> parts;
  while (!body.empty()) {
    const std::size_t ordinary = std::ranges::find_if(body, meets) - body.begin();
    const Step step = ordinary == 0 ? around_meetings(body.front()) : compile_ordinary_(body.first(ordinary));
    parts.push_back({step, meetings_so_far()});
    body = body.subspan(std::max<std::size_t>(ordinary, 1));
  }
  return machine_.step([this, parts = std::move(parts)] {
    for (const Part& part : parts) {
      if (is_resuming() && post_->meeting >= part.meetings_to_end) continue;
      if (const Flow flow = part.step->run(); flow != goes_on) return flow;
    }
    return goes_on;
  });
}

Step Resumable::around_meetings(const ir::Stmt& stmt) {
  if (const auto* choice = stmt.as<ir::If>()) return branch(*choice);
  if (const auto* loop = stmt.as<ir::For>()) return count(*loop);
  if (const auto* region = stmt.as<ir::Region>()) {
    return machine_.step([body = block(region->body), label = static_cast<Flow>(region->label)] {
      const Flow flow = body->run();
      return flow == label ? goes_on : flow;
    });
  }
  if (!stmt.as<ir::Loop>()) return meet(stmt);
  return machine_.step([this, body = block(stmt.as<ir::Loop>()->body)] {
    for (;; interruption_.check(machine_.kernel().span)) {
      if (const Flow flow = body->run(); flow != goes_on) return flow;
    }
  });
}

Step Resumable::branch(const ir::If& branch) {
  const Step then = block(branch.then);
  const int meetings_to_else = meetings_so_far();
  return machine_.step([this, then, meetings_to_else, otherwise = block(branch.otherwise),
                        test = compile<bool>(machine_, *branch.condition)] {
    return ((is_resuming() ? post_->meeting < meetings_to_else : test()) ? then : otherwise)->run();
  });
}

Step Resumable::count(const ir::For& loop) {
  const Step body = block(loop.body);
  return with_primitive(loop.end->primitive(), [&]<class Value>(std::type_identity<Value>) {
    return machine_.step([this, body, first = compile<Value>(machine_, *loop.begin),
                          end = compile<Value>(machine_, *loop.end),
                          counter = machine_.variable<Value>(loop.counter)] {
      if (!is_resuming()) *counter = first();
      for (; *counter < end(); *counter = static_cast<Value>(*counter + 1)) {
        if (const Flow flow = body->run(); flow != goes_on) return flow;
        interruption_.check(machine_.kernel().span);
      }
      return goes_on;
    });
  });
}

// `bring` gives the value to post and the lane to read, and `take` gets what came of it from the post.
template <class Bring, class Take>
Step Resumable::wait(pc::Post::State state, Bring bring, Take take) {
  return machine_.step([this, state, bring, take, number = meetings_so_far() - 1] {
    if (!is_resuming()) {
      const auto [value, source] = bring();
      post_->wait(state, number, value, source);
      return has_met;
    }
    take();
    *post_ = {};
    return goes_on;
  });
}

Step Resumable::meet(const ir::Stmt& stmt) {
  using enum pc::Post::State;
  meetings_.push_back(&stmt);
  const ir::Perform& meeting = *stmt.as<ir::Perform>();
  if (!meeting.result)
    return wait(
        AtBarrier, [] { return std::pair(0, 0); }, [] {});
  if (meeting.routine == ir::Routine::Ballot) {
    return wait(
        AtBallot, [vote = compile<bool>(machine_, *meeting.operands[0])] { return std::pair(vote(), 0); },
        [this, votes = machine_.variable<pc::i64>(*meeting.result)] { *votes = post_->take<pc::i64>(); });
  }
  const auto source =
      [this, source_of = source_function(meeting.routine), by = compile<int>(machine_, *meeting.operands[1]),
       width = compile<int>(machine_, *meeting.operands[2])] { return source_of(lane_, by(), width()); };
  return with_primitive(meeting.operands[0]->primitive(), [&]<class Value>(std::type_identity<Value>) {
    return wait(
        AtShuffle,
        [source, value = compile<Value>(machine_, *meeting.operands[0])] {
          return std::pair(value(), source());
        },
        [this, result = machine_.variable<Value>(*meeting.result)] { *result = post_->take<Value>(); });
  });
}

}  // namespace percuda::interp
