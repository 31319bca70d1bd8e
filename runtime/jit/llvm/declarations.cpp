// Reads the heads of a CUDA file's kernels. Clang may be too old to parse a recent toolkit's headers, and
// NVRTC is the judge of errors anyway, so the text is read as C++, without its bodies and past anything
// unknown.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace {

// `__global__` becomes an attribute that any function may have, and that device code has no use for.
constexpr const char* cuda_words = R"(
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__ __attribute__((no_instrument_function))
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define PC_VECTORS(type) struct type##1 {}; struct type##2 {}; struct type##3 {}; struct type##4 {};
PC_VECTORS(char) PC_VECTORS(uchar) PC_VECTORS(short) PC_VECTORS(ushort) PC_VECTORS(int) PC_VECTORS(uint)
PC_VECTORS(long) PC_VECTORS(ulong) PC_VECTORS(longlong) PC_VECTORS(ulonglong) PC_VECTORS(float) PC_VECTORS(double)
typedef struct __half {} half;
typedef struct __half2 {} half2;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
)";

// A type that Clang could not resolve is `int` from then on.
bool is_guessed(clang::QualType type) {
  const auto* alias = type->getAs<clang::TypedefType>();
  return alias && (alias->getDecl()->isInvalidDecl() || is_guessed(alias->desugar()));
}

CudaParameter describe(const clang::ParmVarDecl& declared, const clang::ASTContext& context) {
  CudaParameter parameter{.name = declared.getNameAsString()};
  clang::QualType type = declared.getType();
  if (declared.isInvalidDecl() || type->isDependentType() || is_guessed(type)) return parameter;
  parameter.is_pointer = type->isPointerType();
  if (parameter.is_pointer) {
    if (is_guessed(type->getPointeeType())) return parameter;
    type = context.getBaseElementType(type->getPointeeType());
    parameter.is_const = type.isConstQualified();
  }
  if (const auto* enumeration = type->getAs<clang::EnumType>())
    type = enumeration->getDecl()->getIntegerType();
  if (type.isNull()) return parameter;
  parameter.type = type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy());
  return parameter;
}

void collect(const clang::DeclContext& scope, const std::string& prefix, std::vector<CudaKernel>& kernels) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(declaration)) {
      collect(*space,
              space->isAnonymousNamespace() ? prefix : prefix + space->getNameAsString() + "::", kernels);
    } else if (const auto* linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration)) {
      collect(*linkage, prefix, kernels);
    }
    const clang::FunctionDecl* function = declaration->getAsFunction();
    if (!function || !function->isThisDeclarationADefinition()) continue;
    if (!function->hasAttr<clang::NoInstrumentFunctionAttr>()) continue;
    CudaKernel& kernel = kernels.emplace_back(CudaKernel{prefix + function->getNameAsString()});
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
      kernel.parameters.push_back(describe(*parameter, declaration->getASTContext()));
    }
  }
}

class ReadKernels : public clang::ASTFrontendAction {
 public:
  explicit ReadKernels(std::vector<CudaKernel>& kernels) : kernels_(kernels) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    compiler.getPreprocessor().SetSuppressIncludeNotFoundError(true);
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    collect(*getCompilerInstance().getASTContext().getTranslationUnitDecl(), "", kernels_);
  }

  std::vector<CudaKernel>& kernels_;
};

}  // namespace

std::vector<CudaKernel> read_kernels(const std::string& file, const std::string& text) {
  // Clang reads the text under a name of ours, and the user's own headers from the disk.
  constexpr const char* main_file = "/percuda/kernels.cpp";
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto disk = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  disk->pushOverlay(memory);
  memory->addFile(main_file, 0, llvm::MemoryBuffer::getMemBufferCopy(cuda_words + text));
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);

  const std::size_t slash = file.rfind('/');
  std::vector<CudaKernel> kernels;
  clang::tooling::ToolInvocation invocation(
      {"clang++", main_file, "--no-default-config", "-nostdinc", "-fsyntax-only", "-std=c++17", "-w",
       "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-spell-checking", "-iquote",
       slash == std::string::npos ? "." : file.substr(0, slash + 1)},
      std::make_unique<ReadKernels>(kernels), files.get());
  clang::IgnoringDiagConsumer silence;
  invocation.setDiagnosticConsumer(&silence);
  invocation.run();
  return kernels;
}

}  // namespace percuda::jit
