#include "runtime/jit/llvm/opencl/expressions.hpp"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <array>
#include <cctype>

namespace percuda::jit::opencl {
namespace {

using Opcode = llvm::Instruction;

const char* sign_of(unsigned opcode) {
  static const std::map<unsigned, const char*> signs{
      {Opcode::Add, "+"},   {Opcode::FAdd, "+"}, {Opcode::Sub, "-"},  {Opcode::FSub, "-"},
      {Opcode::Mul, "*"},   {Opcode::SDiv, "/"}, {Opcode::UDiv, "/"}, {Opcode::FDiv, "/"},
      {Opcode::SRem, "%"},  {Opcode::URem, "%"}, {Opcode::Shl, "<<"}, {Opcode::AShr, ">>"},
      {Opcode::LShr, ">>"}, {Opcode::And, "&"},  {Opcode::Or, "|"},   {Opcode::Xor, "^"}};
  return signs.at(opcode);
}

const char* sign_of(llvm::CmpInst::Predicate predicate) {
  constexpr std::array from_equal{"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
  return from_equal.at(predicate - llvm::CmpInst::ICMP_EQ);
}

const llvm::Operator* as_fusible_product(const llvm::Value* value) {
  const auto* product = llvm::dyn_cast<llvm::FPMathOperator>(value);
  return product && product->getOpcode() == Opcode::FMul && product->hasAllowContract() ? product : nullptr;
}

}  // namespace

const std::string& Expressions::name(const llvm::Value* value) {
  std::string& known = names_[value];
  if (!known.empty()) return known;
  for (const char letter : value->getName().take_front(32)) {
    if (std::isalpha(static_cast<unsigned char>(letter)) == 0 && letter != '_') break;
    if (letter != '_' || !known.empty()) known += static_cast<char>(std::tolower(letter));
  }
  return known = fmt::format("{}_{}", known.empty() ? "v" : known, names_.size());
}

std::string Expressions::operand(const llvm::Value* value) {
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(value)) return constant(*known);
  return is_folded(value) ? operation(*llvm::cast<llvm::Operator>(value)) : name(value);
}

std::string Expressions::operand(const llvm::Value* value, Space space) {
  const Space own = space_of(value);
  if (!value->getType()->isPointerTy() || own == space) return operand(value);
  if (own == Space::Unknown) return fmt::format("(({})0)", types_.name(value->getType(), space));
  return fmt::format("pc_any_of_{}({})", name_of(own), operand(value));
}

std::string Expressions::zero(llvm::Type* type) {
  return fmt::format(fmt::runtime(type->isAggregateType() ? "(({}){{0}})" : "(({})(0))"), types_.name(type));
}

std::string Expressions::lane(const llvm::Type* vector, std::uint64_t number) {
  return llvm::cast<llvm::FixedVectorType>(vector)->getNumElements() == 1 ? ""
                                                                          : fmt::format(".s{:x}", number);
}

std::string Expressions::constant(const llvm::Constant& constant) {
  llvm::Type* const type = constant.getType();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    const llvm::APInt& bits = integer->getValue();
    if (type->isIntegerTy(1)) return bits.isZero() ? "false" : "true";
    if (is_wide(type)) {
      return fmt::format("((pc_wide)({:#x}UL, {:#x}UL))", bits.extractBitsAsZExtValue(64, 0),
                         bits.extractBitsAsZExtValue(64, 64));
    }
    const char* const suffix = bits.getBitWidth() > 32 ? "L" : "";
    if (!bits.isNegative()) return fmt::format("{}{}", bits.getSExtValue(), suffix);
    return bits.isMinSignedValue() ? fmt::format("({}{} - 1)", bits.getSExtValue() + 1, suffix)
                                   : fmt::format("({}{})", bits.getSExtValue(), suffix);
  }
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) return fraction(*real);
  if (llvm::isa<llvm::GlobalVariable>(constant))
    return fmt::format("(({}){})", type_of(&constant), name(&constant));
  if (llvm::isa<llvm::ConstantExpr>(constant)) return operation(llvm::cast<llvm::Operator>(constant));
  if (!llvm::isa<llvm::UndefValue>(constant) && !constant.isNullValue()) return compound(constant);
  return type->isPointerTy() ? fmt::format("(({})0)", type_of(&constant)) : zero(type);
}

std::string Expressions::fraction(const llvm::ConstantFP& constant) {
  const llvm::APFloat& value = constant.getValueAPF();
  const std::uint64_t bits = value.bitcastToAPInt().getZExtValue();
  if (constant.getType()->isFloatTy()) {
    return value.isFinite() ? fmt::format("({:a}f)", static_cast<double>(value.convertToFloat()))
                            : fmt::format("as_float({:#x}u)", bits);
  }
  if (value.isFinite() && !types_.is_soft(constant.getType()))
    return fmt::format("({:a})", value.convertToDouble());
  return fmt::format("as_{}({:#x}UL)", type_of(&constant), bits);
}

std::string Expressions::compound(const llvm::Constant& constant) {
  if (!llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(constant)) cannot_spell(constant);
  std::string members;
  unsigned count = 0;
  for (; const llvm::Constant* member = constant.getAggregateElement(count); ++count)
    members += (count == 0 ? "" : ", ") + operand(member, Space::Any);
  if (constant.getType()->isAggregateType()) return fmt::format("(({}){{{}}})", type_of(&constant), members);
  for (; !llvm::isPowerOf2_32(count); ++count) members += ", 0";
  return fmt::format("(({})({}))", type_of(&constant), members);
}

std::string Expressions::integer_arithmetic(const llvm::Operator& operation) {
  llvm::Type* const type = operation.getType();
  const unsigned opcode = operation.getOpcode();
  const llvm::Value* const left = operation.getOperand(0);
  const llvm::Value* const right = operation.getOperand(1);
  if (!type->isIntegerTy()) cannot_spell(operation);
  const auto infix = [&](const std::string& one, const std::string& other) {
    return fmt::format("({} {} {})", one, sign_of(opcode), other);
  };
  if (Opcode::isBitwiseLogicOp(opcode)) return infix(operand(left), operand(right));
  if (is_wide(type))
    return fmt::format("pc_wide_{}({}, {})", Opcode::getOpcodeName(opcode), operand(left), operand(right));

  // Signed arithmetic tells the device's compiler that an index cannot wrap.
  const auto* wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&operation);
  const bool is_signed = wrapping
                             ? wrapping->hasNoSignedWrap() && opcode != Opcode::Shl
                             : opcode == Opcode::SDiv || opcode == Opcode::SRem || opcode == Opcode::AShr;
  if (!is_signed) return types_.truncated(type, infix(as_unsigned(left), as_unsigned(right)));
  const std::string exact = infix(as_signed(left), as_signed(right));
  return type->isIntegerTy(32) || type->isIntegerTy(64) ? exact : types_.truncated(type, exact);
}

// The text forbids contraction, so a product that may be fused has to be spelt so. Empty if there is none.
std::string Expressions::fused(const llvm::Operator& sum) {
  const bool subtracts = sum.getOpcode() == Opcode::FSub;
  if ((!subtracts && sum.getOpcode() != Opcode::FAdd) ||
      !llvm::cast<llvm::FPMathOperator>(sum).hasAllowContract())
    return "";
  for (const unsigned side : {0U, 1U}) {
    const llvm::Operator* const product = as_fusible_product(sum.getOperand(side));
    if (!product || llvm::isa<llvm::Constant>(product)) continue;
    // One that has been taken out of a loop stays there.
    if (llvm::cast<Opcode>(product)->getParent() != llvm::cast<Opcode>(sum).getParent()) continue;
    return fmt::format("pc_fuse_{}({}{}, {}, {}{})", type_of(&sum), subtracts && side == 1 ? "-" : "",
                       operand(product->getOperand(0)), operand(product->getOperand(1)),
                       subtracts && side == 0 ? "-" : "", operand(sum.getOperand(1 - side)));
  }
  return "";
}

std::string Expressions::float_arithmetic(const llvm::Operator& operation) {
  const unsigned opcode = operation.getOpcode();
  const bool is_soft = types_.is_soft(operation.getType());
  if (opcode == Opcode::FNeg)
    return fmt::format("({}{})", is_soft ? "LONG_MIN ^ " : "-", operand(operation.getOperand(0)));
  if (std::string text = is_soft ? "" : fused(operation); !text.empty()) return text;
  const std::string left = operand(operation.getOperand(0));
  const std::string right = operand(operation.getOperand(1));
  if (is_soft) return fmt::format("pc_soft_{}({}, {})", Opcode::getOpcodeName(opcode), left, right);
  if (opcode == Opcode::FRem) return fmt::format("fmod({}, {})", left, right);
  if (opcode == Opcode::FMul) return fmt::format("pc_multiply_{}({}, {})", type_of(&operation), left, right);
  if (opcode == Opcode::FDiv && operation.getType()->isFloatTy())
    return fmt::format("pc_divide_float({}, {})", left, right);
  return fmt::format("({} {} {})", left, sign_of(opcode), right);
}

std::string Expressions::integer_comparison(const llvm::CmpInst& comparison) {
  const llvm::Value* const left = comparison.getOperand(0);
  const llvm::Value* const right = comparison.getOperand(1);
  const char* const sign = sign_of(comparison.getPredicate());
  if (is_wide(left->getType())) {
    return fmt::format("(pc_wide_{}cmp({}, {}) {} 0)", comparison.isSigned() ? 's' : 'u', operand(left),
                       operand(right), sign);
  }
  const auto side = [&](const llvm::Value* value) {
    if (!value->getType()->isPointerTy())
      return comparison.isUnsigned() ? as_unsigned(value) : as_signed(value);
    const bool are_alike = space_of(right) == space_of(left) || space_of(right) == Space::Unknown;
    return operand(value, are_alike ? space_of(left) : Space::Any);
  };
  return fmt::format("({} {} {})", side(left), sign, side(right));
}

// A predicate's bits say whether it holds if they are equal, greater, less or unordered.
std::string Expressions::float_comparison(const llvm::CmpInst& comparison) {
  constexpr std::array ordered{"false",
                               "{0} == {1}",
                               "{0} > {1}",
                               "{0} >= {1}",
                               "{0} < {1}",
                               "{0} <= {1}",
                               "{0} < {1} || {0} > {1}",
                               "{0} == {0} && {1} == {1}"};
  const unsigned outcomes = comparison.getPredicate();
  const std::string left = operand(comparison.getOperand(0));
  const std::string right = operand(comparison.getOperand(1));
  if (types_.is_soft(comparison.getOperand(0)->getType()))
    return fmt::format("((pc_soft_fcmp({}, {}) & {}) != 0)", left, right, outcomes);
  const bool is_negated = outcomes >= ordered.size();
  const std::string test =
      fmt::format(fmt::runtime(ordered.at(is_negated ? 15 - outcomes : outcomes)), left, right);
  return is_negated ? "(!(" + test + "))" : "(" + test + ")";
}

std::string Expressions::resized(const llvm::Operator& cast) {
  const llvm::Value* const source = cast.getOperand(0);
  if (is_wide(source->getType())) return types_.truncated(cast.getType(), operand(source) + ".x");
  const bool is_signed = cast.getOpcode() == Opcode::SExt;
  const std::string value = cast.getOpcode() == Opcode::ZExt ? as_unsigned(source) : as_signed(source);
  if (is_wide(cast.getType())) return fmt::format("pc_wide_of_{}({})", is_signed ? "long" : "ulong", value);
  return types_.truncated(cast.getType(), value);
}

std::string Expressions::converted(const llvm::Operator& cast) {
  const llvm::Value* const source = cast.getOperand(0);
  llvm::Type* const type = cast.getType();
  const unsigned opcode = cast.getOpcode();
  if (is_wide(type) || is_wide(source->getType())) cannot_spell(cast);
  std::string value = operand(source);
  if (source->getType()->isIntegerTy())
    value = opcode == Opcode::UIToFP ? as_unsigned(source) : as_signed(source);

  if (types_.is_soft(type) || types_.is_soft(source->getType())) {
    value = fmt::format("pc_soft_{}({})", Opcode::getOpcodeName(opcode), value);
  } else if (type->isIntegerTy()) {
    value = fmt::format("({}{}){}", opcode == Opcode::FPToUI ? "u" : "",
                        type->getIntegerBitWidth() > 32 ? "long" : "int", value);
  }
  return type->isIntegerTy() ? types_.truncated(type, value) : fmt::format("(({}){})", type_of(&cast), value);
}

std::string Expressions::reinterpreted(const llvm::Operator& cast) {
  const llvm::Value* const source = cast.getOperand(0);
  if (source->getType()->isPointerTy()) return operand(source);
  if (!llvm::isPowerOf2_64(layout_.getTypeSizeInBits(cast.getType()))) cannot_spell(cast);
  return fmt::format("as_{}(({}){})", is_wide(cast.getType()) ? "ulong2" : type_of(&cast), type_of(source),
                     operand(source));
}

std::string Expressions::address(const llvm::GEPOperator& address) {
  std::string text = "(" + operand(address.getPointerOperand());
  std::int64_t fixed = 0;
  for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(step.getOperand());
    if (llvm::StructType* const record = step.getStructTypeOrNull()) {
      fixed +=
          static_cast<std::int64_t>(layout_.getStructLayout(record)->getElementOffset(known->getZExtValue()));
      continue;
    }
    const auto size = static_cast<std::int64_t>(layout_.getTypeAllocSize(step.getIndexedType()));
    if (known) fixed += known->getSExtValue() * size;
    if (!known) text += fmt::format(" + {} * {}L", as_signed(step.getOperand()), size);
  }
  return fixed == 0 ? text + ")" : fmt::format("{} + {}L)", text, fixed);
}

std::string Expressions::operation(const llvm::Operator& operation) {
  const llvm::Value* const first = operation.getOperand(0);
  switch (const unsigned opcode = operation.getOpcode()) {
    case Opcode::ICmp: return integer_comparison(llvm::cast<llvm::CmpInst>(operation));
    case Opcode::FCmp: return float_comparison(llvm::cast<llvm::CmpInst>(operation));
    case Opcode::GetElementPtr: return address(llvm::cast<llvm::GEPOperator>(operation));
    case Opcode::Trunc:
    case Opcode::ZExt:
    case Opcode::SExt: return resized(operation);
    case Opcode::BitCast: return reinterpreted(operation);
    case Opcode::AddrSpaceCast:
    case Opcode::Freeze: return operand(first);
    case Opcode::PtrToInt: return types_.truncated(operation.getType(), operand(first, Space::Any));
    case Opcode::IntToPtr: return "((ulong)" + as_unsigned(first) + ")";
    case Opcode::Select:
      return fmt::format("({} ? {} : {})", operand(first),
                         operand(operation.getOperand(1), space_of(&operation)),
                         operand(operation.getOperand(2), space_of(&operation)));
    case Opcode::ExtractElement: {
      const auto* number = llvm::dyn_cast<llvm::ConstantInt>(operation.getOperand(1));
      if (!number) cannot_spell(operation);
      return operand(first) + lane(first->getType(), number->getZExtValue());
    }
    case Opcode::ExtractValue: {
      std::string text = operand(first);
      for (const unsigned member : llvm::cast<llvm::ExtractValueInst>(operation).indices())
        text += fmt::format(".m{}", member);
      return text;
    }
    default:
      if (Opcode::isCast(opcode)) return converted(operation);
      if (!Opcode::isBinaryOp(opcode) && opcode != Opcode::FNeg) cannot_spell(operation);
      return operation.getType()->isFloatingPointTy() ? float_arithmetic(operation)
                                                      : integer_arithmetic(operation);
  }
}

}  // namespace percuda::jit::opencl
