#include "runtime/jit/llvm/opencl/calls.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include <array>

#include "runtime/jit/llvm/opencl/accesses.hpp"

namespace percuda::jit::opencl {
namespace {

namespace intrinsic = llvm::Intrinsic;

// With {a} and {b} for the operands as signed numbers, {x}, {y} and {z} for them as unsigned ones, and
// {n} for their bits. The result is truncated.
struct Formula {
  intrinsic::ID id;
  const char* value;
  const char* overflow = nullptr;  // Of the result {r}, or {u} as an unsigned number.
};

constexpr std::array<Formula, 21> formulas{{
    {intrinsic::abs, "{a} < 0 ? 0 - {x} : {x}"},
    {intrinsic::smax, "{a} > {b} ? {a} : {b}"},
    {intrinsic::smin, "{a} < {b} ? {a} : {b}"},
    {intrinsic::umax, "{x} > {y} ? {x} : {y}"},
    {intrinsic::umin, "{x} < {y} ? {x} : {y}"},
    {intrinsic::usub_sat, "{x} > {y} ? {x} - {y} : 0"},
    {intrinsic::uadd_sat, "{y} > {ones} - {x} ? {ones} : {x} + {y}"},
    {intrinsic::sadd_sat,
     "clamp(add_sat((long){a}, (long){b}), -(long)({ones} >> 1) - 1, (long)({ones} >> 1))"},
    {intrinsic::ssub_sat,
     "clamp(sub_sat((long){a}, (long){b}), -(long)({ones} >> 1) - 1, (long)({ones} >> 1))"},
    {intrinsic::ctpop, "popcount({x})"},
    {intrinsic::ctlz, "clz({x}) - (8 * sizeof {x} - {n})"},
    {intrinsic::cttz, "popcount(~{x} & ({x} - 1) & {ones})"},
    {intrinsic::fshl, "{x} << {z} % {n} | {y} >> 1 >> ({n} - 1 - {z} % {n})"},
    {intrinsic::fshr, "{y} >> {z} % {n} | {x} << 1 << ({n} - 1 - {z} % {n})"},
    {intrinsic::bswap, "as_ulong(as_uchar8((ulong){x}).s76543210) >> (64 - {n})"},
    {intrinsic::bitreverse, "pc_reverse_bits({x}) >> (64 - {n})"},
    {intrinsic::uadd_with_overflow, "{x} + {y}", "{u} < {x}"},
    {intrinsic::sadd_with_overflow, "{x} + {y}", "(({a} ^ {r}) & ({b} ^ {r})) < 0"},
    {intrinsic::ssub_with_overflow, "{x} - {y}", "(({a} ^ {b}) & ({a} ^ {r})) < 0"},
    {intrinsic::umul_with_overflow, "{x} * {y}", "mul_hi({x}, {y}) != 0 || {x} * {y} != {u}"},
    {intrinsic::smul_with_overflow, "{x} * {y}",
     "mul_hi((long){a}, (long){b}) != (long){r} >> 63 || (long)((ulong){a} * (ulong){b}) != {r}"},
}};

std::string by_formula(Expressions& spelling, const llvm::CallInst& call, const Formula& formula) {
  llvm::Type* const type = call.getArgOperand(0)->getType();
  const unsigned bits = type->getIntegerBitWidth();
  const std::string result = spelling.name(&call) + (formula.overflow ? ".m0" : "");
  const auto argument = [&](unsigned at) { return call.getArgOperand(std::min(at, call.arg_size() - 1)); };
  const auto fill_in = [&](const char* text) {
    return fmt::format(
        fmt::runtime(text), fmt::arg("a", spelling.as_signed(argument(0))),
        fmt::arg("b", spelling.as_signed(argument(1))), fmt::arg("x", spelling.as_unsigned(argument(0))),
        fmt::arg("y", spelling.as_unsigned(argument(1))), fmt::arg("z", spelling.as_unsigned(argument(2))),
        fmt::arg("r", Types::as_signed(type, result)), fmt::arg("u", Types::as_unsigned(type, result)),
        fmt::arg("n", bits), fmt::arg("ones", fmt::format("{:#x}u", ~std::uint64_t{0} >> (64 - bits))));
  };
  const std::string text =
      fmt::format("{} = {};\n", result, spelling.types().truncated(type, fill_in(formula.value)));
  return formula.overflow
             ? fmt::format("{}{}.m1 = {};\n", text, spelling.name(&call), fill_in(formula.overflow))
             : text;
}

std::string assigned(Expressions& spelling, const llvm::CallInst& call, const std::string& value) {
  return (call.getType()->isVoidTy() ? "" : spelling.name(&call) + " = ") + value + ";\n";
}

// An intrinsic of floats has OpenCL's name for it, and the support text has those of wide integers.
std::string by_name(Expressions& spelling, const llvm::CallInst& call, std::string name) {
  if (is_wide(call.getType())) name = "pc_wide_" + name;
  if (spelling.types().is_soft(call.getType())) name = "pc_soft_" + name;
  return assigned(spelling, call, fmt::format("{}({})", name, spell_arguments(spelling, call)));
}

std::string spell_intrinsic(Expressions& spelling, const llvm::IntrinsicInst& call) {
  if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) return spell_bulk(spelling, *bulk);
  if (call.isAssumeLikeIntrinsic()) return "";
  const std::string name = call.getCalledFunction()->getName().split('.').second.split('.').first.str();
  if (call.getType()->isFloatingPointTy() || is_wide(call.getType())) return by_name(spelling, call, name);
  const auto* const formula = std::ranges::find(formulas, call.getIntrinsicID(), &Formula::id);
  if (formula == formulas.end() || is_wide(call.getArgOperand(0)->getType())) cannot_spell(call);
  return by_formula(spelling, call, *formula);
}

std::string quoted_ptx(llvm::StringRef ptx) {
  std::string text = "\"";
  for (const char letter : ptx) text += letter == '$' ? "%" : letter == '%' ? "%%" : std::string(1, letter);
  return text + "\"";
}

// NVIDIA's compiler takes PTX in OpenCL C as it does in CUDA. The prelude has it for no other device, but for
// empty statements that hide a value from an optimiser.
std::string spell_ptx(Expressions& spelling, const llvm::CallInst& call, const llvm::InlineAsm& ptx) {
  const bool is_empty = llvm::StringRef(ptx.getAsmString()).empty();
  if (is_empty && call.arg_size() == 0) return "";
  if (is_empty)
    return fmt::format("{0} = {1};\nPC_HIDE({0});\n", spelling.name(&call), spell_arguments(spelling, call));
  std::array<std::vector<std::string>, 3> lists;  // Outputs, inputs, and what is clobbered.
  for (const llvm::InlineAsm::ConstraintInfo& constraint : ptx.ParseConstraints()) {
    const std::string& code = constraint.Codes.front();
    if (constraint.Type == llvm::InlineAsm::isOutput) {
      const std::string member = call.getType()->isStructTy() ? fmt::format(".m{}", lists[0].size()) : "";
      lists[0].push_back(fmt::format("\"={}\"({}{})", code, spelling.name(&call), member));
    } else if (constraint.Type == llvm::InlineAsm::isInput) {
      const llvm::Value* const input = call.getArgOperand(lists[1].size());
      lists[1].push_back(fmt::format("\"{}\"({})", code, spelling.operand(input, Space::Any)));
    } else {
      lists[2] = {"\"memory\""};
    }
  }
  return fmt::format("__asm__ {}({} : {} : {}{}{});\n", ptx.hasSideEffects() ? "volatile" : "",
                     quoted_ptx(ptx.getAsmString()), llvm::join(lists[0], ", "), llvm::join(lists[1], ", "),
                     lists[2].empty() ? "" : " : ", llvm::join(lists[2], ""));
}

}  // namespace

std::string builtin_called_by(const llvm::CallInst& call) {
  const llvm::Function* const callee = call.getCalledFunction();
  return callee ? callee->getName().split("opencl.").second.split('.').first.str() : "";
}

std::string spell_arguments(Expressions& spelling, const llvm::CallInst& call) {
  const llvm::Function* const callee = call.getCalledFunction();
  std::string text;
  for (unsigned at = 0; at < call.arg_size(); ++at) {
    const llvm::Value* const argument = call.getArgOperand(at);
    text += at == 0 ? "" : ", ";
    text += callee && !callee->isDeclaration()
                ? spelling.operand(argument, spelling.space_of(callee->getArg(at)))
                : spelling.operand(argument);
  }
  return text;
}

std::string spell_call(Expressions& spelling, const llvm::CallInst& call) {
  if (const auto* ptx = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return spell_ptx(spelling, call, *ptx);
  if (const auto* known = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
    return spell_intrinsic(spelling, *known);
  if (const std::string builtin = builtin_called_by(call); !builtin.empty())
    return by_name(spelling, call, builtin);
  const llvm::Function* const callee = call.getCalledFunction();
  if (!callee || callee->isDeclaration()) cannot_spell(call);
  return assigned(spelling, call,
                  fmt::format("{}(PC_RECORDS{}{})", spelling.name(callee), call.arg_size() == 0 ? "" : ", ",
                              spell_arguments(spelling, call)));
}

}  // namespace percuda::jit::opencl
