#include "runtime/jit/llvm/opencl/liveness.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <set>

namespace percuda::jit::opencl {
namespace {

// Where a value is spelt: a phi's at the end of the edge's block, and a product's factors also in each sum
// that may be fused with it.
std::vector<const llvm::Instruction*> places_of_use(const llvm::Instruction& value) {
  std::vector<const llvm::Instruction*> places;
  for (const llvm::Use& use : value.uses()) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    places.push_back(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
    if (user->getOpcode() != llvm::Instruction::FMul) continue;
    for (const llvm::User* sum : user->users()) {
      const auto* arithmetic = llvm::dyn_cast<llvm::BinaryOperator>(sum);
      if (arithmetic && arithmetic->getParent() == user->getParent()) places.push_back(arithmetic);
    }
  }
  return places;
}

// Walks back from each use until the definition.
bool is_live_at(const llvm::Instruction& value, const llvm::Instruction& point) {
  std::vector<const llvm::Instruction*> ends = places_of_use(value);
  std::set<const llvm::BasicBlock*> seen;
  while (!ends.empty()) {
    const llvm::Instruction* const end = ends.back();
    ends.pop_back();
    const llvm::BasicBlock* const block = end->getParent();
    const bool is_defined_here = value.getParent() == block;
    if (point.getParent() == block && point.comesBefore(end) &&
        (!is_defined_here || value.comesBefore(&point)))
      return true;
    if (is_defined_here) continue;
    for (const llvm::BasicBlock* before : llvm::predecessors(block)) {
      if (seen.insert(before).second) ends.push_back(before->getTerminator());
    }
  }
  return false;
}

}  // namespace

std::vector<const llvm::Instruction*> live_across(const llvm::Instruction& point) {
  std::vector<const llvm::Instruction*> live;
  for (const llvm::Instruction& value : llvm::instructions(point.getFunction())) {
    if (is_live_at(value, point)) live.push_back(&value);
  }
  return live;
}

}  // namespace percuda::jit::opencl
