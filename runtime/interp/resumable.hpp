#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/interp/machine.hpp"
#include "src/prelude/block.hpp"

namespace percuda::interp {

// Compiles statements that have no meeting in them.
using CompileOrdinary = std::function<Step(std::span<const ir::Stmt>)>;

// The body of a block-level kernel, which a thread leaves at each meeting. To resume it, the statements
// around that meeting are entered again, each going straight to the part that holds it.
class Resumable {
 public:
  Resumable(Machine& machine, const ir::Block& body, CompileOrdinary compile_ordinary,
            const runtime::Interruption& interruption);

  // Runs the thread whose variables the machine holds, from where the post says, and updates the post.
  void run(pc::Post& post, int lane);
  const ir::Stmt& meeting(int number) const { return *meetings_[number]; }

 private:
  // Meetings are numbered in the order of the text, so those inside a statement are consecutive.
  int meetings_so_far() const { return static_cast<int>(meetings_.size()); }
  bool is_resuming() const { return post_->waits(); }

  Step block(std::span<const ir::Stmt> body);
  Step around_meetings(const ir::Stmt& stmt);
  Step branch(const ir::If& branch);
  Step count(const ir::For& loop);
  Step meet(const ir::Stmt& stmt);
  template <class Bring, class Take>
  Step wait(pc::Post::State state, Bring bring, Take take);

  Machine& machine_;
  CompileOrdinary compile_ordinary_;
  const runtime::Interruption& interruption_;
  std::vector<const ir::Stmt*> meetings_;
  Step body_;
  pc::Post* post_ = nullptr;
  int lane_ = 0;
};

}  // namespace percuda::interp
