#include "backends/jit/translate.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "support/diagnostics.hpp"

namespace layc::jit {
namespace {

using namespace ir;
namespace Intrinsic = llvm::Intrinsic;
using Operands = llvm::SmallVector<llvm::Value*, 4>;

constexpr llvm::Align unaligned;

[[noreturn]] void refuse(const Op& op) {
    throw InternalError("the JIT cannot compile this " + std::string(info(op.code).name) + " from line " +
                        std::to_string(op.location.line));
}

std::vector<int> lane_range(int first, int count) {
    std::vector<int> lanes(count);
    std::iota(lanes.begin(), lanes.end(), first);
    return lanes;
}

llvm::Function* declare(const Function& function, llvm::Module& into) {
    llvm::IRBuilder<> builder(into.getContext());
    const bool is_accessor = function.kind == Function::Kind::Accessor;
    std::vector<llvm::Type*> parameters(is_accessor ? 1 : 2, builder.getPtrTy());
    if (is_accessor) parameters.resize(function.body.arguments.size(), builder.getInt64Ty());
    if (function.kind == Function::Kind::Chunk) parameters.resize(4, builder.getInt64Ty());
    llvm::Type* result = is_accessor ? static_cast<llvm::Type*>(builder.getPtrTy()) : builder.getInt1Ty();
    auto* declared = llvm::Function::Create(
        llvm::FunctionType::get(result, parameters, false),
        function.kind == Function::Kind::Chunk ? llvm::Function::InternalLinkage : llvm::Function::ExternalLinkage,
        symbol_of(function.name), into);
    declared->setDoesNotThrow();
    if (!is_accessor) declared->addRetAttr(llvm::Attribute::ZExt);
    return declared;
}

class Translator {
public:
    Translator(const Function& function, Target target, llvm::Function& into, std::span<llvm::Constant* const> all)
        : function_(function),
          target_(target),
          into_(into),
          all_(all),
          builder_(into.getContext()),
          values_(function.values.size()) {}

    void run() {
        builder_.SetInsertPoint(new_block("entry"));
        const Values& arguments = function_.body.arguments;
        const std::size_t first = into_.arg_size() - arguments.size();
        for (std::size_t index = 0; index < arguments.size(); ++index)
            define(arguments[index], into_.getArg(first + index));
        if (const auto yielded = region(function_.body)) {
            builder_.CreateRet(yielded->empty() ? builder_.getTrue() : yielded->front());
        }
    }

private:
    // Types and values.

    llvm::Type* type(Type of) {
        llvm::Type* element = of.scalar == Scalar::Bool      ? builder_.getInt1Ty()
                              : of.scalar == Scalar::F32     ? builder_.getFloatTy()
                              : of.scalar == Scalar::F64     ? builder_.getDoubleTy()
                              : of.scalar == Scalar::Pointer ? static_cast<llvm::Type*>(builder_.getPtrTy())
                                                             : builder_.getIntNTy(bit_size(of.scalar));
        return of.is_vector() ? llvm::FixedVectorType::get(element, of.lanes) : element;
    }

    llvm::Value* value(Value id) const { return values_[index_of(id)]; }

    Operands operands(const Op& op) const {
        Operands all;
        for (const Value operand : op.operands) all.push_back(value(operand));
        return all;
    }

    void define(Value id, llvm::Value* defined) {
        values_[index_of(id)] = defined;
        if (!llvm::isa<llvm::Constant>(defined)) defined->setName(function_.values[index_of(id)].name);
    }

    llvm::Constant* constant(Type of, Bits bits) {
        const int width = of.scalar == Scalar::Bool ? 1 : bit_size(of.scalar);
        llvm::Value* number = builder_.getInt(llvm::APInt(64, bits).trunc(width));
        auto* scalar = llvm::cast<llvm::Constant>(builder_.CreateBitOrPointerCast(number, type(of.scalar)));
        return of.is_vector() ? llvm::ConstantVector::getSplat(llvm::ElementCount::getFixed(of.lanes), scalar) : scalar;
    }

    // Control.

    /// A block that receives values from those that jump to it.
    struct Join {
        llvm::BasicBlock* block = nullptr;
        std::vector<llvm::PHINode*> values;
    };

    llvm::BasicBlock* new_block(const char* name) { return llvm::BasicBlock::Create(into_.getContext(), name, &into_); }

    Join new_join(const char* name, const Values& received) {
        Join join{new_block(name), {}};
        for (const Value id : received) {
            join.values.push_back(llvm::PHINode::Create(type(function_.type(id)), 2, "", join.block));
            define(id, join.values.back());
        }
        return join;
    }

    /// For a branch that is about to end the current block.
    llvm::BasicBlock* reach(const Join& join, llvm::ArrayRef<llvm::Value*> given) {
        for (std::size_t index = 0; index < given.size(); ++index) {
            join.values[index]->addIncoming(given[index], builder_.GetInsertBlock());
        }
        return join.block;
    }

    void enter(llvm::BasicBlock* block) {
        if (block != &into_.back()) block->moveAfter(&into_.back());
        builder_.SetInsertPoint(block);
    }

    /// What the region yields, or nothing if it ends otherwise.
    std::optional<Operands> region(const Region& body) {
        for (const Op& op : body.ops) {
            switch (op.code) {
                case Opcode::Yield: return operands(op);
                case Opcode::Leave: builder_.CreateBr(reach(scopes_.at(op.label), operands(op))); break;
                case Opcode::Fail: builder_.CreateRet(builder_.getFalse()); break;
                case Opcode::If: branch(op); break;
                case Opcode::For: for_range(op); break;
                case Opcode::Loop: loop(op); break;
                case Opcode::Scope: scope(op); break;
                default: {
                    llvm::Value* result = is_arithmetic(op.code) ? arithmetic(op) : other(op);
                    if (!op.results.empty()) define(op.result(), result);
                }
            }
        }
        return std::nullopt;
    }

    void region_into(const Region& body, const Join& join) {
        if (const auto yielded = region(body)) builder_.CreateBr(reach(join, *yielded));
    }

    void branch(const Op& op) {
        llvm::BasicBlock* sides[] = {new_block("then"), new_block("else")};
        const Join after = new_join("after_if", op.results);
        llvm::MDNode* weights = op.cold ? llvm::MDBuilder(into_.getContext()).createUnlikelyBranchWeights() : nullptr;
        builder_.CreateCondBr(value(op.operands[0]), sides[0], sides[1], weights);
        for (const int side : {0, 1}) {
            enter(sides[side]);
            region_into(op.regions[side], after);
        }
        enter(after.block);
    }

    void for_range(const Op& op) {
        const Join body = new_join("for", op.body().arguments);
        const Join after = new_join("after_for", op.results);
        const auto go_on = [&](llvm::Value* index, Operands carried) {
            llvm::BasicBlock* done = reach(after, carried);
            carried.insert(carried.begin(), index);
            builder_.CreateCondBr(builder_.CreateICmpSLT(index, value(op.operands[1])), reach(body, carried), done);
        };
        const Operands given = operands(op);
        go_on(given[0], {given.begin() + 2, given.end()});
        enter(body.block);
        if (const auto yielded = region(op.body()))
            go_on(builder_.CreateAdd(body.values[0], builder_.getInt64(1)), *yielded);
        enter(after.block);
    }

    void loop(const Op& op) {
        const Join body = new_join("loop", op.body().arguments);
        builder_.CreateBr(reach(body, operands(op)));
        enter(body.block);
        region_into(op.body(), body);
        enter(new_block("never"));
    }

    void scope(const Op& op) {
        const Join& after = scopes_[op.label] = new_join("after_scope", op.results);
        region_into(op.body(), after);
        enter(after.block);
    }

    // Arithmetic.

    llvm::Value* arithmetic(const Op& op) {
        const Type result = function_.type(op.result());
        if (op.code == Opcode::Constant) return constant(result, op.immediate);
        const Scalar scalar = function_.type(op.operands.back()).scalar;
        const Operands in = operands(op);
        switch (op.code) {
            case Opcode::Select: return builder_.CreateSelect(in[0], in[1], in[2]);
            case Opcode::Bitcast: return builder_.CreateBitOrPointerCast(in[0], type(result));
            case Opcode::Convert: return convert(in[0], scalar, result);
            case Opcode::FromHalf: return from_half(in[0], result);
            case Opcode::ToHalf: return to_half(in[0], result);
            case Opcode::Min: return builder_.CreateSelect(less(scalar, in[1], in[0]), in[1], in[0]);
            case Opcode::Max: return builder_.CreateSelect(less(scalar, in[0], in[1]), in[1], in[0]);
            case Opcode::Less: return less(scalar, in[0], in[1]);
            default: return is_float(scalar) ? float_arithmetic(op, in) : integer_arithmetic(op, is_signed(scalar), in);
        }
    }

    llvm::Value* less(Scalar scalar, llvm::Value* a, llvm::Value* b) {
        if (is_float(scalar)) return builder_.CreateFCmpOLT(a, b);
        return is_signed(scalar) ? builder_.CreateICmpSLT(a, b) : builder_.CreateICmpULT(a, b);
    }

    llvm::Value* convert(llvm::Value* from, Scalar scalar, Type to) {
        return builder_.CreateCast(
            llvm::CastInst::getCastOpcode(from, is_signed(scalar), type(to), is_signed(to.scalar)), from, type(to));
    }

    llvm::Value* from_half(llvm::Value* code, Type to) {
        llvm::Value* narrow = builder_.CreateTrunc(code, type(to.with(Scalar::U16)));
        return builder_.CreateFPExt(builder_.CreateBitCast(narrow, type(to)->getWithNewType(builder_.getHalfTy())),
                                    type(to));
    }

    llvm::Value* to_half(llvm::Value* single, Type to) {
        llvm::Value* narrow = builder_.CreateFPTrunc(single, type(to)->getWithNewType(builder_.getHalfTy()));
        return builder_.CreateZExt(builder_.CreateBitCast(narrow, type(to.with(Scalar::U16))), type(to));
    }

    llvm::Value* intrinsic(Intrinsic::ID id, const Operands& in) {
        return builder_.CreateIntrinsic(id, {in[0]->getType()}, in);
    }

    llvm::Value* float_arithmetic(const Op& op, const Operands& in) {
        switch (op.code) {
            case Opcode::Add: return builder_.CreateFAdd(in[0], in[1]);
            case Opcode::Sub: return builder_.CreateFSub(in[0], in[1]);
            case Opcode::Mul: return builder_.CreateFMul(in[0], in[1]);
            case Opcode::Div: return builder_.CreateFDiv(in[0], in[1]);
            case Opcode::Neg: return builder_.CreateFNeg(in[0]);
            case Opcode::Equal: return builder_.CreateFCmpOEQ(in[0], in[1]);
            case Opcode::NotEqual: return builder_.CreateFCmpUNE(in[0], in[1]);
            case Opcode::LessEqual: return builder_.CreateFCmpOLE(in[0], in[1]);
            case Opcode::Abs: return intrinsic(Intrinsic::fabs, in);
            case Opcode::Sqrt: return intrinsic(Intrinsic::sqrt, in);
            case Opcode::Floor: return intrinsic(Intrinsic::floor, in);
            case Opcode::Ceil: return intrinsic(Intrinsic::ceil, in);
            case Opcode::Round: return intrinsic(Intrinsic::nearbyint, in);
            case Opcode::Trunc: return intrinsic(Intrinsic::trunc, in);
            case Opcode::Fma: return intrinsic(Intrinsic::fma, in);
            case Opcode::CopySign: return intrinsic(Intrinsic::copysign, in);
            case Opcode::RsqrtEstimate: return estimate(op, in[0], function_.type(op.result()).lanes);
            default: refuse(op);
        }
    }

    llvm::Value* integer_arithmetic(const Op& op, bool has_sign, const Operands& in) {
        switch (op.code) {
            case Opcode::Add: return builder_.CreateAdd(in[0], in[1]);
            case Opcode::Sub: return builder_.CreateSub(in[0], in[1]);
            case Opcode::Mul: return builder_.CreateMul(in[0], in[1]);
            case Opcode::Div: return has_sign ? builder_.CreateSDiv(in[0], in[1]) : builder_.CreateUDiv(in[0], in[1]);
            case Opcode::Rem: return has_sign ? builder_.CreateSRem(in[0], in[1]) : builder_.CreateURem(in[0], in[1]);
            case Opcode::Neg: return builder_.CreateNeg(in[0]);
            case Opcode::Abs: return has_sign ? intrinsic(Intrinsic::abs, {in[0], builder_.getFalse()}) : in[0];
            case Opcode::And: return builder_.CreateAnd(in[0], in[1]);
            case Opcode::Or: return builder_.CreateOr(in[0], in[1]);
            case Opcode::Xor: return builder_.CreateXor(in[0], in[1]);
            case Opcode::Not: return builder_.CreateNot(in[0]);
            case Opcode::Shl: return builder_.CreateShl(in[0], in[1]);
            case Opcode::Shr: return has_sign ? builder_.CreateAShr(in[0], in[1]) : builder_.CreateLShr(in[0], in[1]);
            case Opcode::Popcount: return intrinsic(Intrinsic::ctpop, in);
            case Opcode::TrailingZeros: return intrinsic(Intrinsic::cttz, {in[0], builder_.getFalse()});
            case Opcode::Equal: return builder_.CreateICmpEQ(in[0], in[1]);
            case Opcode::NotEqual: return builder_.CreateICmpNE(in[0], in[1]);
            case Opcode::LessEqual:
                return has_sign ? builder_.CreateICmpSLE(in[0], in[1]) : builder_.CreateICmpULE(in[0], in[1]);
            default: refuse(op);
        }
    }

    bool is_for_x86() const { return llvm::Triple(into_.getParent()->getTargetTriple()).isX86(); }

    llvm::Value* estimate(const Op& op, llvm::Value* of, int lanes) {
        if (lanes > std::max(Machine{target_}.lanes(), 4)) {
            llvm::Value* low = estimate(op, half(of, 0, lanes / 2), lanes / 2);
            llvm::Value* high = estimate(op, half(of, 1, lanes / 2), lanes / 2);
            return builder_.CreateShuffleVector(low, high, lane_range(0, lanes));
        }
        if (!is_for_x86()) {
            // As lay::simd::neon::rsqrt_estimate.
            llvm::Value* coarse = builder_.CreateUnaryIntrinsic(Intrinsic::aarch64_neon_frsqrte, of);
            llvm::Value* square = builder_.CreateFMul(coarse, coarse);
            return builder_.CreateFMul(coarse,
                                       builder_.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_frsqrts, of, square));
        }
        switch (lanes) {
            case 4: return builder_.CreateIntrinsic(Intrinsic::x86_sse_rsqrt_ps, {}, {of});
            case 8: return builder_.CreateIntrinsic(Intrinsic::x86_avx_rsqrt_ps_256, {}, {of});
            case 16:
                return builder_.CreateIntrinsic(Intrinsic::x86_avx512_rsqrt14_ps_512, {},
                                                {of, of, builder_.getInt16(0xffff)});
            default: refuse(op);
        }
    }

    llvm::Value* half(llvm::Value* of, std::int64_t which, int lanes) {
        return builder_.CreateShuffleVector(of, lane_range(static_cast<int>(which) * lanes, lanes));
    }

    // Vectors and memory.

    llvm::Value* other(const Op& op) {
        const Operands in = operands(op);
        const int lanes = op.results.empty() ? 1 : function_.type(op.result()).lanes;
        const auto mask_bits = [&] {
            return builder_.CreateBitCast(in[0], builder_.getIntNTy(function_.type(op.operands[0]).lanes));
        };
        switch (op.code) {
            case Opcode::Splat: return builder_.CreateVectorSplat(lanes, in[0]);
            case Opcode::Any: return builder_.CreateIsNotNull(mask_bits());
            case Opcode::MaskBits: return builder_.CreateZExt(mask_bits(), builder_.getInt64Ty());
            case Opcode::Lanes: {
                std::vector<llvm::Constant*> numbers;
                for (const std::int64_t number : op.numbers)
                    numbers.push_back(constant(function_.type(op.result()).scalar, number));
                return llvm::ConstantVector::get(numbers);
            }
            case Opcode::Shuffle:
                return builder_.CreateShuffleVector(in[0], in[1],
                                                    std::vector<int>(op.numbers.begin(), op.numbers.end()));
            case Opcode::Half: return half(in[0], op.immediate, lanes);
            case Opcode::Concat: return builder_.CreateShuffleVector(in[0], in[1], lane_range(0, lanes));
            case Opcode::Stack: return stack(op.immediate);
            case Opcode::Text: return builder_.CreateGlobalString(op.text[0], "text");
            case Opcode::Table: return table(op.storage);
            case Opcode::FunctionAddress: return all_[op.immediate];
            case Opcode::Offset: return builder_.CreatePtrAdd(in[0], in[1]);
            case Opcode::Opaque: return opaque(in[0]);
            case Opcode::Read:
            case Opcode::Gather: return read(op);
            case Opcode::Write:
            case Opcode::Scatter: return write(op);
            case Opcode::Prefetch:
                // For reading, into every level of the data cache.
                return intrinsic(Intrinsic::prefetch,
                                 {in[0], builder_.getInt32(0), builder_.getInt32(3), builder_.getInt32(1)});
            case Opcode::Fence:
                if (!is_for_x86()) return builder_.CreateFence(llvm::AtomicOrdering::Release);
                return builder_.CreateIntrinsic(Intrinsic::x86_sse_sfence, {}, {});
            case Opcode::Call: return call(static_cast<Routine>(op.immediate), in);
            default: refuse(op);
        }
    }

    llvm::Value* opaque(llvm::Value* value) {
        auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
        llvm::CallInst* call = builder_.CreateCall(llvm::InlineAsm::get(type, "", "=r,0", false), value);
        call->setDoesNotAccessMemory();
        return call;
    }

    llvm::Value* stack(std::int64_t bytes) {
        llvm::IRBuilder<> at_entry(&into_.front(), into_.front().begin());
        llvm::AllocaInst* memory = at_entry.CreateAlloca(llvm::ArrayType::get(builder_.getInt8Ty(), bytes));
        memory->setAlignment(llvm::Align(64));
        return memory;
    }

    llvm::Value* table(StorageId id) {
        llvm::GlobalVariable*& global = tables_[id];
        if (global != nullptr) return global;
        const Storage& storage = function_.storage(id);
        const Scalar scalar = storage.type.scalar == Scalar::Bool ? Scalar::U8 : storage.type.scalar;
        std::vector<llvm::Constant*> contents;
        for (const Bits bits : storage.contents) contents.push_back(constant(scalar, bits));
        auto* array = llvm::ArrayType::get(type(scalar), contents.size());
        global = new llvm::GlobalVariable(*into_.getParent(), array, true, llvm::GlobalValue::PrivateLinkage,
                                          llvm::ConstantArray::get(array, contents), "table");
        return global;
    }

    /// One Read, Write, Gather or Scatter.
    struct Access {
        enum class Shape { Forward, Backward, Elements, Indirect };

        Shape shape;
        Type value;
        Type memory;
        /// The lowest address; for Elements the first lane's, and for Indirect every lane's.
        llvm::Value* address;
        /// In the order of memory, or null.
        llvm::Value* mask;
    };

    Access access_of(const Op& op) {
        const Type moved = function_.type(op.results.empty() ? op.stored() : op.result());
        const int size = byte_size(op.memory);
        const Scalar narrow = op.memory == Scalar::Bool ? Scalar::U8 : op.memory;
        const bool is_as_is = size == byte_size(moved.scalar) && moved.scalar != Scalar::Bool;
        Access access{Access::Shape::Forward, moved, is_as_is ? moved : moved.with(narrow), value(op.operands[0]),
                      op.masked ? value(op.mask()) : nullptr};
        if (!moved.is_vector()) {
            if (op.masked || op.code == Opcode::Gather || op.code == Opcode::Scatter) refuse(op);
        } else if ((op.code == Opcode::Gather || op.code == Opcode::Scatter) && !op.masked) {
            // Single loads are no slower than a gather instruction, and far faster on some processors.
            access.shape = Access::Shape::Elements;
        } else if (op.code == Opcode::Gather || op.code == Opcode::Scatter) {
            access.shape = Access::Shape::Indirect;
            access.address = builder_.CreatePtrAdd(access.address, value(op.operands[1]));
        } else if (op.immediate == -size) {
            access.shape = Access::Shape::Backward;
            access.address = lane_address(op, moved.lanes - 1);
            if (op.masked) access.mask = builder_.CreateVectorReverse(access.mask);
        } else if (op.immediate != size && !op.masked) {
            access.shape = Access::Shape::Elements;
        } else if (op.immediate != size) {
            std::vector<std::uint64_t> offsets(moved.lanes);
            for (int lane = 0; lane < moved.lanes; ++lane) offsets[lane] = static_cast<Bits>(op.immediate) * lane;
            access.shape = Access::Shape::Indirect;
            access.address =
                builder_.CreatePtrAdd(access.address, llvm::ConstantDataVector::get(into_.getContext(), offsets));
        }
        return access;
    }

    llvm::Value* lane_address(const Op& op, int lane) {
        const bool has_offsets = op.code == Opcode::Gather || op.code == Opcode::Scatter;
        return builder_.CreatePtrAdd(value(op.operands[0]),
                                     has_offsets ? builder_.CreateExtractElement(value(op.operands[1]), lane)
                                                 : builder_.getInt64(static_cast<Bits>(op.immediate) * lane));
    }

    llvm::Value* read(const Op& op) {
        const Access access = access_of(op);
        llvm::Type* memory = type(access.memory);
        llvm::Value* zero = llvm::Constant::getNullValue(memory);
        llvm::Value* result = zero;
        if (access.shape == Access::Shape::Elements) {
            for (int lane = 0; lane < access.value.lanes; ++lane) {
                llvm::Value* element =
                    builder_.CreateAlignedLoad(memory->getScalarType(), lane_address(op, lane), unaligned);
                result = builder_.CreateInsertElement(result, element, lane);
            }
        } else if (access.shape == Access::Shape::Indirect) {
            result = builder_.CreateMaskedGather(memory, access.address, unaligned, access.mask, zero);
        } else if (access.mask != nullptr) {
            result = builder_.CreateMaskedLoad(memory, access.address, unaligned, access.mask, zero);
        } else {
            result = builder_.CreateAlignedLoad(memory, access.address, unaligned);
        }
        if (access.shape == Access::Shape::Backward) result = builder_.CreateVectorReverse(result);
        return convert(result, access.memory.scalar, access.value);
    }

    llvm::Value* write(const Op& op) {
        const Access access = access_of(op);
        llvm::Value* stored = convert(value(op.stored()), access.value.scalar, access.memory);
        if (access.shape == Access::Shape::Backward) stored = builder_.CreateVectorReverse(stored);
        if (access.shape == Access::Shape::Elements) {
            for (int lane = 0; lane < access.value.lanes; ++lane) {
                builder_.CreateAlignedStore(builder_.CreateExtractElement(stored, lane), lane_address(op, lane),
                                            unaligned);
            }
        } else if (access.shape == Access::Shape::Indirect && !instruction_set(target_).has_mask_registers) {
            // Lanes that are left out write to the stack, which saves a branch for each.
            llvm::Value* nowhere = builder_.CreateVectorSplat(access.value.lanes, stack(sizeof(Bits)));
            builder_.CreateMaskedScatter(stored, builder_.CreateSelect(access.mask, access.address, nowhere),
                                         unaligned);
        } else if (access.shape == Access::Shape::Indirect) {
            builder_.CreateMaskedScatter(stored, access.address, unaligned, access.mask);
        } else if (access.mask != nullptr) {
            builder_.CreateMaskedStore(stored, access.address, unaligned, access.mask);
        } else if (op.streaming && access.value.is_vector()) {
            const llvm::Align whole(access.memory.lanes * op.immediate);
            builder_.CreateAlignedStore(stored, access.address, whole)
                ->setMetadata(
                    llvm::LLVMContext::MD_nontemporal,
                    llvm::MDNode::get(into_.getContext(), llvm::ConstantAsMetadata::get(builder_.getInt32(1))));
        } else {
            builder_.CreateAlignedStore(stored, access.address, unaligned);
        }
        return nullptr;
    }

    llvm::Value* call(Routine routine, Operands arguments) {
        // A call would cost the loops that poll for interrupts their registers.
        if (routine == Routine::ReadWord) {
            llvm::LoadInst* word = builder_.CreateAlignedLoad(builder_.getInt64Ty(), arguments[0], llvm::Align(8));
            word->setAtomic(llvm::AtomicOrdering::Monotonic);
            return word;
        }
        arguments.insert(arguments.begin(), into_.getArg(0));
        std::vector<llvm::Type*> parameters;
        for (llvm::Value*& argument : arguments) {
            if (argument->getType()->isIntegerTy(1)) argument = builder_.CreateZExt(argument, builder_.getInt32Ty());
            parameters.push_back(argument->getType());
        }
        const auto result = info(routine).result;
        auto* signature = llvm::FunctionType::get(result ? type(*result) : builder_.getVoidTy(), parameters, false);
        llvm::CallInst* made =
            builder_.CreateCall(into_.getParent()->getOrInsertFunction(symbol_of(routine), signature), arguments);
        made->setDoesNotThrow();
        if (routine == Routine::Fail) made->addFnAttr(llvm::Attribute::Cold);
        return made;
    }

    const Function& function_;
    Target target_;
    llvm::Function& into_;
    std::span<llvm::Constant* const> all_;
    llvm::IRBuilder<> builder_;
    std::vector<llvm::Value*> values_;
    std::unordered_map<Label, Join> scopes_;
    std::unordered_map<StorageId, llvm::GlobalVariable*> tables_;
};

}  // namespace

std::string symbol_of(const std::string& function_name) { return "lay." + function_name; }

std::string symbol_of(Routine routine) { return "lay.routines." + std::string(info(routine).name); }

void translate(const Module& module, Target target, llvm::Module& into) {
    std::vector<llvm::Constant*> declared;
    for (const Function& function : module.functions) {
        // A device that is loaded at run time knows its functions by name.
        if (function.kind == Function::Kind::Device) {
            declared.push_back(
                llvm::IRBuilder<>(into.getContext()).CreateGlobalString(function.name, "name", 0, &into));
        } else {
            declared.push_back(declare(function, into));
        }
    }
    for (std::size_t index = 0; index < declared.size(); ++index) {
        auto* function = llvm::dyn_cast<llvm::Function>(declared[index]);
        if (function != nullptr) Translator(module.functions[index], target, *function, declared).run();
    }
}

}  // namespace layc::jit
