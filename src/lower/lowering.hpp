#pragma once

#include "src/lower/arguments.hpp"
#include "src/lower/array_functions.hpp"
#include "src/lower/assignments.hpp"
#include "src/lower/blocks.hpp"
#include "src/lower/byte_edits.hpp"
#include "src/lower/calls.hpp"
#include "src/lower/closure_values.hpp"
#include "src/lower/containers.hpp"
#include "src/lower/exceptions.hpp"
#include "src/lower/expressions.hpp"
#include "src/lower/frames.hpp"
#include "src/lower/host_calls.hpp"
#include "src/lower/iteration.hpp"
#include "src/lower/list_assignments.hpp"
#include "src/lower/list_functions.hpp"
#include "src/lower/lists.hpp"
#include "src/lower/locals.hpp"
#include "src/lower/messages.hpp"
#include "src/lower/missing.hpp"
#include "src/lower/moves.hpp"
#include "src/lower/ndarrays.hpp"
#include "src/lower/new_strings.hpp"
#include "src/lower/objects.hpp"
#include "src/lower/overloads.hpp"
#include "src/lower/patterns.hpp"
#include "src/lower/piece_lists.hpp"
#include "src/lower/random.hpp"
#include "src/lower/refusals.hpp"
#include "src/lower/results.hpp"
#include "src/lower/state.hpp"
#include "src/lower/statements.hpp"
#include "src/lower/strings.hpp"
#include "src/lower/subs.hpp"
#include "src/lower/variables.hpp"

namespace percuda::core {

// The parts that lower one kernel. Perl's constructs nest in each other, so the parts call each other. Each
// takes from here only references to those that it uses, and its own state is private.
struct Lowering {
  const LoweringOptions& options;
  Names& names;
  Hindsight& hindsight;
  const std::optional<HostOffer> offer = options.form == KernelForm::Grid ? std::nullopt : names.offer();
  Kernel kernel;
  Builder builder{kernel, hindsight};

  Frames frames{*this};
  Variables variables{*this};
  Refusals refusals{*this};
  StatementLowering statements{*this};
  Results results{*this};
  ExpressionLowering expressions{*this};
  Containers containers{*this};
  AssignmentLowering assignments{*this};
  ListAssignmentLowering list_assignments{*this};
  ListLowering lists{*this};
  MissingElements missing{*this};
  MoveGuards moves{*this};
  PieceLists piece_lists{*this};
  Iteration iteration{*this};
  ArrayFunctions array_functions{*this};
  ListFunctions list_functions{*this};
  StringLowering strings{*this};
  NewStrings new_strings{*this};
  ByteEdits byte_edits{*this};
  HostCalls host_calls{*this};
  Patterns patterns{*this};
  MessageLowering messages{*this};
  CallLowering calls{*this};
  RandomDraws random_draws{*this};
  BlockFunctions blocks{*this};
  SubLowering subs{*this};
  Objects objects{*this};
  Overloads overloads{*this};
  Ndarrays ndarrays{*this};
  ClosureValues closure_values{*this};
  Exceptions exceptions{*this};
  LocalLowering locals{*this};
  StateVariables state{*this};
  ArgumentLowering arguments{*this};
};

}  // namespace percuda::core
