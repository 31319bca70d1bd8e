#include "runtime/jit/llvm/opencl/body.hpp"

#include <fmt/core.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <vector>

#include "runtime/jit/llvm/opencl/accesses.hpp"
#include "runtime/jit/llvm/opencl/calls.hpp"
#include "runtime/jit/llvm/opencl/liveness.hpp"

namespace percuda::jit::opencl {
namespace {

const llvm::CallInst* as_meeting(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && builtin_called_by(*call).starts_with("pc_meet") ? call : nullptr;
}

bool is_pure(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::GetElementPtrInst, llvm::SelectInst, llvm::FreezeInst, llvm::ExtractElementInst,
                   llvm::ExtractValueInst>(instruction);
}

class BodyPrinter {
 public:
  BodyPrinter(Expressions& spelling, const llvm::Function& function, Meetings meetings)
      : spelling_(spelling),
        function_(function),
        takes_turns_(meetings != Meetings::Together),
        is_serial_(meetings == Meetings::InOneWorkItem) {}

  std::string print() && {
    const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function_);
    const std::vector<const llvm::BasicBlock*> blocks(order.begin(), order.end());
    std::string text;
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      next_ = at + 1 < blocks.size() ? blocks[at + 1] : nullptr;
      fold_expressions(*blocks[at]);
      if (at > 0) text += spelling_.name(blocks[at]) + ":;\n";
      for (const llvm::Instruction& instruction : *blocks[at]) text += indented(statement(instruction));
    }
    if (is_serial_) return indented(declarations_) + in_one_work_item(text);
    return indented(declarations_) + (takes_turns_ ? in_turns(text) : text);
  }

 private:
  static std::string indented(llvm::StringRef lines) {
    std::string text;
    for (; !lines.empty(); lines = lines.split('\n').second)
      text += "  " + lines.split('\n').first.str() + "\n";
    return text;
  }

  // No variable changes within a block, so a value that is used once there can be spelt in place.
  void fold_expressions(const llvm::BasicBlock& block) {
    constexpr int most_operations = 6;
    if (is_serial_ && llvm::any_of(block, as_meeting)) return;  // Only variables are kept across one.
    std::map<const llvm::Value*, int> operations;
    for (const llvm::Instruction& instruction : block) {
      if (!is_pure(instruction) || !instruction.hasOneUse()) continue;
      const auto* user = llvm::cast<llvm::Instruction>(instruction.user_back());
      int count = 1;
      for (const llvm::Value* operand : instruction.operand_values()) count += operations[operand];
      if (user->getParent() != &block || llvm::isa<llvm::PHINode>(user) || count > most_operations) continue;
      operations[&instruction] = count;
      spelling_.fold_into_user(instruction);
    }
  }

  void declare(const llvm::Value& value, const char* suffix = "") {
    declarations_ += fmt::format("{} {}{};\n", spelling_.type_of(&value), spelling_.name(&value), suffix);
  }

  std::string statement(const llvm::Instruction& instruction) {
    if (spelling_.is_folded(&instruction)) return "";
    if (instruction.isTerminator()) return terminator(instruction);
    if (!instruction.getType()->isVoidTy()) declare(instruction);
    if (const llvm::CallInst* call = as_meeting(instruction)) return meeting(*call);
    const std::string& name = spelling_.name(&instruction);
    switch (instruction.getOpcode()) {
      case llvm::Instruction::Alloca: return room(llvm::cast<llvm::AllocaInst>(instruction));
      case llvm::Instruction::Call: return spell_call(spelling_, llvm::cast<llvm::CallInst>(instruction));
      case llvm::Instruction::Load: return spell_load(spelling_, llvm::cast<llvm::LoadInst>(instruction));
      case llvm::Instruction::Store: return spell_store(spelling_, llvm::cast<llvm::StoreInst>(instruction));
      case llvm::Instruction::AtomicRMW:
        return spell_atomic(spelling_, llvm::cast<llvm::AtomicRMWInst>(instruction));
      case llvm::Instruction::AtomicCmpXchg:
        return spell_atomic(spelling_, llvm::cast<llvm::AtomicCmpXchgInst>(instruction));
      case llvm::Instruction::InsertElement:
      case llvm::Instruction::InsertValue: return insertion(instruction);
      // One phi may read another's old value, so the edges assign to second variables.
      case llvm::Instruction::PHI:
        declare(instruction, "_next");
        return fmt::format("{0} = {0}_next;\n", name);
      default:
        return fmt::format("{} = {};\n", name, spelling_.operation(llvm::cast<llvm::Operator>(instruction)));
    }
  }

  std::string room(const llvm::AllocaInst& array) {
    const auto bytes = array.getAllocationSize(spelling_.layout());
    if (!bytes) cannot_spell(array);
    const std::string& name = spelling_.name(&array);
    declarations_ += fmt::format(
        "char {}_bytes{}[{}] __attribute__((aligned({})));\n", name, is_serial_ ? "[pc_threads()]" : "",
        llvm::alignTo(std::max<std::uint64_t>(*bytes, 1), array.getAlign()), array.getAlign().value());
    return fmt::format("{0} = {0}_bytes{1};\n", name, is_serial_ ? "[pc_running]" : "");
  }

  std::string insertion(const llvm::Instruction& instruction) {
    std::string selector;
    if (const auto* into_tuple = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
      for (const unsigned member : into_tuple->indices()) selector += fmt::format(".m{}", member);
    } else if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(2))) {
      selector = Expressions::lane(instruction.getType(), number->getZExtValue());
    } else {
      cannot_spell(instruction);
    }
    return fmt::format("{0} = {1};\n{0}{2} = {3};\n", spelling_.name(&instruction),
                       spelling_.operand(instruction.getOperand(0)), selector,
                       spelling_.operand(instruction.getOperand(1), Space::Any));
  }

  std::string jump(const llvm::BasicBlock* from, const llvm::BasicBlock* to, const char* after_each) {
    std::string text;
    for (const llvm::PHINode& phi : to->phis()) {
      const llvm::Value* const value = phi.getIncomingValueForBlock(from);
      if (llvm::isa<llvm::UndefValue>(value)) continue;
      text += fmt::format("{}_next = {};{}", spelling_.name(&phi),
                          spelling_.operand(value, spelling_.space_of(&phi)), after_each);
    }
    const bool falls_through = to == next_ && *after_each == '\n';
    return falls_through ? text : fmt::format("{}goto {};{}", text, spelling_.name(to), after_each);
  }

  std::string terminator(const llvm::Instruction& end) {
    const llvm::BasicBlock* const block = end.getParent();
    const auto jump_if = [&](const std::string& condition, const llvm::BasicBlock* to) {
      return fmt::format("if ({}) {{ {}}}\n", condition, jump(block, to, " "));
    };
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&end)) {
      if (branch->isUnconditional()) return jump(block, branch->getSuccessor(0), "\n");
      const unsigned taken = branch->getSuccessor(0) == next_ ? 1 : 0;
      return jump_if((taken == 0 ? "" : "!") + spelling_.operand(branch->getCondition()),
                     branch->getSuccessor(taken)) +
             jump(block, branch->getSuccessor(1 - taken), "\n");
    }
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&end)) {
      const bool is_pair = is_wide(choice->getCondition()->getType());
      std::string text;
      for (const auto& arm : choice->cases()) {
        const std::string equal =
            spelling_.operand(choice->getCondition()) + " == " + spelling_.operand(arm.getCaseValue());
        text += jump_if(is_pair ? "all(" + equal + ")" : equal, arm.getCaseSuccessor());
      }
      return text + jump(block, choice->getDefaultDest(), "\n");
    }
    if (takes_turns_) return "meeting = pc_end();\ngoto turn;\n";
    llvm::Type* const result = function_.getReturnType();
    if (result->isVoidTy()) return "return;\n";
    return fmt::format("return {};\n", end.getNumOperands() == 0 ? spelling_.zero(result)
                                                                 : spelling_.operand(end.getOperand(0)));
  }

  // `pc_meet_NAME` stands for `pc_NAME`, which describes the meeting, or for `pc_NAME_together`.
  std::string meeting(const llvm::CallInst& call) {
    const std::string kind = builtin_called_by(call).substr(std::string_view("pc_meet_").size());
    const std::string arguments = spell_arguments(spelling_, call);
    const std::string result = call.getType()->isVoidTy() ? "" : spelling_.name(&call) + " = ";
    if (!takes_turns_) return fmt::format("{}pc_{}_together({});\n", result, kind, arguments);
    std::string saving;
    std::string restoring;
    ++places_;
    if (is_serial_) keep_across(call, saving, restoring);
    return fmt::format("{0}meeting = pc_{1}({2});\nplace = {3};\ngoto turn;\nplace{3}:;\n{4}{5}", saving,
                       kind, arguments, places_, restoring, result.empty() ? "" : result + "meeting.bits;\n");
  }

  void keep_across(const llvm::CallInst& call, std::string& saving, std::string& restoring) {
    std::string members;
    for (const llvm::Instruction* value : live_across(call)) {
      const std::string& name = spelling_.name(value);
      members += fmt::format(" {} {};", spelling_.type_of(value), name);
      saving += fmt::format("frames[pc_running].at{0}.{1} = {1};\n", places_, name);
      restoring += fmt::format("{1} = frames[pc_running].at{0}.{1};\n", places_, name);
    }
    if (!members.empty()) frames_ += fmt::format("    struct {{{} }} at{};\n", members, places_);
  }

  std::string resumption() const {
    std::string text = "  if (meeting.state != pc_goes_on) goto turn;\n";
    for (int place = 1; place <= places_; ++place)
      text += fmt::format("  if (place == {0}) goto place{0};\n", place);
    return text;
  }

  // `place` is volatile, lest a compiler give the first turn a barrier of its own.
  std::string in_turns(const std::string& statements) const {
    return "  pc_Meeting meeting = {0, pc_goes_on, 0};\n  volatile int place = 0;\nnext_turn:;\n"
           "  barrier(CLK_LOCAL_MEM_FENCE);\n" +
           resumption() + statements + "turn:;\n  if (pc_take_turn(warps, &meeting)) goto next_turn;\n";
  }

  std::string in_one_work_item(const std::string& statements) const {
    return "  union {\n    char nothing;\n" + frames_ +
           "  } frames[pc_threads()];\n  pc_Meeting meetings[pc_threads()] = {{0}}, meeting;\n"
           "  int places[pc_threads()] = {0}, place;\n  uint pc_running = 0;\nnext_thread:;\n"
           "  meeting = meetings[pc_running];\n  place = places[pc_running];\n" +
           resumption() + statements +
           "turn:;\n  meetings[pc_running] = meeting;\n  places[pc_running] = place;\n"
           "  pc_running = pc_running + 1 == pc_threads() ? 0 : pc_running + 1;\n"
           "  if (pc_running != 0 || pc_serve_block(warps, meetings, pc_threads())) goto next_thread;\n";
  }

  Expressions& spelling_;
  const llvm::Function& function_;
  bool takes_turns_;
  bool is_serial_;
  std::string frames_;  // A member of a union for each meeting.
  std::string declarations_;
  const llvm::BasicBlock* next_ = nullptr;
  int places_ = 0;
};

}  // namespace

std::string spell_body(Expressions& spelling, const llvm::Function& function, Meetings meetings) {
  return BodyPrinter(spelling, function, meetings).print();
}

Meetings meetings_of(const llvm::Function& function, const OpenClOptions& options) {
  if (llvm::none_of(llvm::instructions(function), as_meeting)) return Meetings::Together;
  if (!options.has_barriers) return Meetings::InOneWorkItem;
  return options.threads_stay_together ? Meetings::Together : Meetings::InTurns;
}

bool needs_warps(const llvm::Function& function, Meetings meetings) {
  return meetings != Meetings::Together ||
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
           const llvm::CallInst* const call = as_meeting(instruction);
           return call && call->arg_size() > 0;
         });
}

}  // namespace percuda::jit::opencl
