#pragma once

// Statements that touch memory.

#include <llvm/IR/IntrinsicInst.h>

#include <string>

#include "runtime/jit/llvm/opencl/expressions.hpp"

namespace percuda::jit::opencl {

std::string spell_load(Expressions& spelling, const llvm::LoadInst& load);
std::string spell_store(Expressions& spelling, const llvm::StoreInst& store);
std::string spell_atomic(Expressions& spelling, const llvm::AtomicRMWInst& update);
std::string spell_atomic(Expressions& spelling, const llvm::AtomicCmpXchgInst& swap);
// A memcpy or a memset.
std::string spell_bulk(Expressions& spelling, const llvm::MemIntrinsic& bulk);

}  // namespace percuda::jit::opencl
