#pragma once

// Recursion as a loop, whose every trip starts a call or goes back into one that was waiting.
//
// Neighbouring cells thus run the same code however deep each of them is, and the code is there only once. A
// trip that goes back in has the number of a call site in a variable, and skips all that comes before that
// site.
//
// What a call needs after the one that it makes is only copied to other variables here, as if there were room
// for one frame. That shows the analyses of lists all that they must know. Once the lists are numbers,
// call_stacks.hpp puts those copies on a stack.

#include "src/parallel/draft.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// A sub's code, in variables and labels of its own. It ends by assigning its results.
struct SubCopy {
  Block body;
  std::map<std::size_t, VariableId> parameters;  // By position.
  std::vector<VariableId> results;
};

struct CallLoop {
  Block code;
  CallStack stack;
};

// Stands for `call`. The subs go by their numbers, and call only each other.
CallLoop loop_for(ir::Kernel& kernel, std::map<std::size_t, SubCopy> subs, const ir::Call& call, Span span,
                  std::uint32_t& next_label);

}  // namespace percuda::parallel
