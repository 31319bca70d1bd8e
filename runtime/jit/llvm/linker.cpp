#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/MapperJITLinkMemoryManager.h>
#include <llvm/ExecutionEngine/Orc/ObjectFileInterface.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <unistd.h>

#if LLVM_VERSION_MAJOR >= 20
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#endif
#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <stdexcept>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace {

namespace orc = llvm::orc;

orc::SymbolMap::mapped_type symbol_at(void* address) {
#if LLVM_VERSION_MAJOR >= 17
  return {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
#else
  return llvm::JITEvaluatedSymbol::fromPointer(address);
#endif
}

// Asked from here, the loader also searches this module's own libraries, which the program may not have.
// ORC's ready-made generator would make them global.
class HelperRoutines : public orc::DefinitionGenerator {
  llvm::Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library,
                            orc::JITDylibLookupFlags, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      if (void* const address = dlsym(RTLD_DEFAULT, (*name).str().c_str())) {
        found[name] = symbol_at(address);
      }
    }
    return found.empty() ? llvm::Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }
};

// A session for each object: they share nothing, so that freeing one needs no lock.
class Session {
 public:
  Session() {
    session_.setErrorReporter([this](llvm::Error error) { note(std::move(error)); });
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { llvm::consumeError(session_.endSession()); }

  std::map<std::string, AnyFunction*> link(const std::string& object_file) {
    orc::JITDylib& library = session_.createBareJITDylib("kernel");
    library.addGenerator(std::make_unique<HelperRoutines>());

    std::unique_ptr<llvm::MemoryBuffer> object = llvm::MemoryBuffer::getMemBufferCopy(object_file);
    orc::SymbolLookupSet names;
    for (const auto& [name, flags] : take(orc::getObjectFileInterface(session_, *object)).SymbolFlags) {
      if (flags.isCallable() && flags.isExported()) names.add(name);
    }
    if (llvm::Error error = layer_.add(library, std::move(object))) give_up(std::move(error));

    std::map<std::string, AnyFunction*> functions;
    for (const auto& [name, symbol] : take(session_.lookup(orc::makeJITDylibSearchOrder(&library), names))) {
      functions[(*name).str()] = orc::ExecutorAddr(symbol.getAddress()).toPtr<AnyFunction*>();
    }
    return functions;
  }

 private:
  void note(llvm::Error error) { log_ += llvm::toString(std::move(error)) + '\n'; }

  [[noreturn]] void give_up(llvm::Error error) {
    note(std::move(error));
    throw std::runtime_error(log_);
  }

  template <class Value>
  Value take(llvm::Expected<Value> result) {
    if (!result) give_up(result.takeError());
    return std::move(*result);
  }

  std::string log_;
  // It links on the calling thread, and starts none.
  orc::ExecutionSession session_{
      take(orc::SelfExecutorProcessControl::Create(nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
  // LLVM 16's simpler InProcessMemoryManager does not unmap what it frees.
  orc::ObjectLinkingLayer layer_{
      session_,
      take(orc::MapperJITLinkMemoryManager::CreateWithMapper<orc::InProcessMemoryMapper>(getpagesize()))};
};

}  // namespace

LinkedObject link_object(const std::string& object_file) {
  const auto session = std::make_shared<Session>();
  return {session->link(object_file), session};
}

}  // namespace percuda::jit
