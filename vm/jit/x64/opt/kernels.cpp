// Kernels, on AVX2. Vector n is ymm n, stream n starts at the nth argument register, and rax counts the rounds.
#include "jit/opt/ir/kernel.h"
#include "jit/x64/opt/emitter.h"

namespace insula::vm::opt {
namespace {

using Xbyak::Ymm;

static_assert(Kernel::max_streams <= jit::argument_registers.size());
constexpr int scratch_vector = Kernel::max_vectors;

// Of `vop a, b, c`, which all have one form.
struct VectorInstruction {
  Op op;
  Kind kind;
  void (*emit)(Xbyak::CodeGenerator&, const Ymm&, const Ymm&, std::uint8_t);
};

// clang-format off
#define BY_VECTOR(name) [](Xbyak::CodeGenerator& code, const Ymm& to, const Ymm& a, std::uint8_t b) { code.name(to, a, Ymm{b}); }
#define BY_COUNT(name) [](Xbyak::CodeGenerator& code, const Ymm& to, const Ymm& a, std::uint8_t b) { code.name(to, a, b); }
constexpr VectorInstruction vector_instructions[] = {
    {Op::add, Kind::byte, BY_VECTOR(vpaddb)},     {Op::sub, Kind::byte, BY_VECTOR(vpsubb)},
    {Op::add, Kind::short_, BY_VECTOR(vpaddw)},   {Op::sub, Kind::short_, BY_VECTOR(vpsubw)},
    {Op::add, Kind::int_, BY_VECTOR(vpaddd)},     {Op::sub, Kind::int_, BY_VECTOR(vpsubd)},
    {Op::add, Kind::long_, BY_VECTOR(vpaddq)},    {Op::sub, Kind::long_, BY_VECTOR(vpsubq)},
    {Op::add, Kind::float_, BY_VECTOR(vaddps)},   {Op::sub, Kind::float_, BY_VECTOR(vsubps)},
    {Op::add, Kind::double_, BY_VECTOR(vaddpd)},  {Op::sub, Kind::double_, BY_VECTOR(vsubpd)},
    {Op::mul, Kind::short_, BY_VECTOR(vpmullw)},  {Op::mul, Kind::int_, BY_VECTOR(vpmulld)},
    {Op::mul, Kind::float_, BY_VECTOR(vmulps)},   {Op::div, Kind::float_, BY_VECTOR(vdivps)},
    {Op::mul, Kind::double_, BY_VECTOR(vmulpd)},  {Op::div, Kind::double_, BY_VECTOR(vdivpd)},
    {Op::shl, Kind::int_, BY_COUNT(vpslld)},      {Op::ushr, Kind::int_, BY_COUNT(vpsrld)},
    {Op::shl, Kind::long_, BY_COUNT(vpsllq)},     {Op::ushr, Kind::long_, BY_COUNT(vpsrlq)},
    {Op::shr, Kind::int_, BY_COUNT(vpsrad)},
    // For lanes of any width.
    {Op::and_, Kind::void_, BY_VECTOR(vpand)},    {Op::or_, Kind::void_, BY_VECTOR(vpor)},
    {Op::xor_, Kind::void_, BY_VECTOR(vpxor)},
};
#undef BY_VECTOR
#undef BY_COUNT
// clang-format on

const VectorInstruction* vector_instruction(Op op, Kind kind) {
  const auto* found = std::ranges::find_if(vector_instructions, [&](const VectorInstruction& one) {
    return one.op == op && (one.kind == kind || one.kind == Kind::void_);
  });
  return found != std::end(vector_instructions) ? found : nullptr;
}

// The steps, which need nothing of the register allocator's.
class StepWriter {
 public:
  StepWriter(Xbyak::CodeGenerator& code, const Kernel& kernel) : code_(code), lane_bytes_(kernel.lane_bytes) {}

  // From rax.
  void broadcast(const Ymm& target) {
    const Xbyak::Xmm low{target.getIdx()};
    code_.vmovq(low, code_.rax);
    if (lane_bytes_ == 1) code_.vpbroadcastb(target, low);
    if (lane_bytes_ == 2) code_.vpbroadcastw(target, low);
    if (lane_bytes_ == 4) code_.vpbroadcastd(target, low);
    if (lane_bytes_ == 8) code_.vpbroadcastq(target, low);
  }

  void write(const Kernel::Step& step) {
    const Ymm target{step.target};
    const Ymm a{step.a};
    if (step.op == Op::load_element) return load(target, step.kind, elements(step));
    if (step.op == Op::store_element) return store(elements(step), step.kind, a);
    if (step.op == Op::narrow) return extend(target, a, size_of(step.kind), step.kind != Kind::char_);
    vector_instruction(step.op, step.kind)->emit(code_, target, a, step.b);
  }

  // Combines the lanes of the step's target, halves first, into rax.
  void fold(const Kernel::Step& step) {
    const Ymm total{step.target};
    const auto combine = [&] { write({step.op, step.kind, step.target, step.target, scratch_vector}); };
    code_.vextracti128(Xbyak::Xmm{scratch_vector}, total, 1);
    combine();
    for (std::uint8_t bytes = 8; bytes >= lane_bytes_; bytes /= 2) {
      code_.vpsrldq(Ymm{scratch_vector}, total, bytes);
      combine();
    }
    code_.vmovq(code_.rax, Xbyak::Xmm{step.target});
  }

 private:
  Xbyak::Address elements(const Kernel::Step& access) const {
    const Xbyak::Reg64 start{static_cast<int>(jit::argument_registers[access.b])};
    return code_.ptr[start + code_.rax * static_cast<int>(size_of(access.kind))];
  }

  void load(const Ymm& target, Kind kind, const Xbyak::Address& from) {
    if (size_of(kind) == lane_bytes_) return code_.vmovdqu(target, from);
    const bool to_ints = lane_bytes_ == sizeof(std::int32_t);
    switch (kind) {
      case Kind::char_:
        return to_ints ? code_.vpmovzxwd(target, from) : code_.vpmovzxwq(target, from);
      case Kind::short_:
        return to_ints ? code_.vpmovsxwd(target, from) : code_.vpmovsxwq(target, from);
      case Kind::int_:
        return code_.vpmovsxdq(target, from);
      default:
        return to_ints ? code_.vpmovsxbd(target, from) : code_.vpmovsxbq(target, from);
    }
  }

  // The low bytes of each int.
  void extend(const Ymm& target, const Ymm& ints, std::size_t bytes, bool is_signed) {
    const auto unused = static_cast<std::uint8_t>(32 - 8 * bytes);
    code_.vpslld(target, ints, unused);
    is_signed ? code_.vpsrad(target, target, unused) : code_.vpsrld(target, target, unused);
  }

  // Packing saturates, and works on each half of a vector by itself.
  void store(const Xbyak::Address& to, Kind kind, const Ymm& value) {
    if (size_of(kind) == lane_bytes_) return code_.vmovdqu(to, value);
    const Ymm packed{scratch_vector};
    const Xbyak::Xmm low{scratch_vector};
    extend(packed, value, size_of(kind), false);
    code_.vpackusdw(packed, packed, packed);
    code_.vpermq(packed, packed, 0b10'00);
    if (size_of(kind) == 2) return code_.vmovdqu(to, low);
    code_.vpackuswb(low, low, low);
    code_.vmovq(to, low);
  }

  Xbyak::CodeGenerator& code_;
  const unsigned lane_bytes_;
};

}  // namespace

bool has_lanewise(Op op, Kind kind) { return vector_instruction(op, kind) != nullptr; }

void Emitter::emit_kernel(const Node& node) {
  const Kernel& kernel = *node.kernel;
  StepWriter steps{*this, kernel};
  const auto fetch = [&](std::size_t input) { move(Place::in(jit::Gpr::rax), node.input(input)); };
  for (std::size_t i = 0; i < kernel.streams.size(); ++i) {
    const Kernel::Stream& stream = kernel.streams[i];
    const Reg64 start = reg(jit::argument_registers[i]);
    fetch(stream.input);
    lea(start, ptr[in_object(rax, Object::elements_offset)]);
    fetch(stream.input + 1);
    lea(start, ptr[start + rax * static_cast<int>(size_of(stream.kind))]);
  }
  for (const auto [vector, input] : kernel.broadcasts) {
    fetch(input);
    if (node.input(input)->type == Type::int_) cdqe();
    steps.broadcast(Ymm{vector});
  }

  move(Place::in(temporary_register), node.input(0));
  xor_(eax, eax);
  Label& again = new_label();
  L(again);
  for (const Kernel::Step& step : kernel.steps) steps.write(step);
  add(eax, kernel.lanes());
  cmp(rax, reg(temporary_register));
  jb(again);

  if (node.type != Type::none) {
    steps.fold(kernel.steps.back());
    move(result(), Place::in(jit::Gpr::rax), node.type);
  }
  vzeroupper();  // or every later SSE instruction would pay for the upper halves
}

}  // namespace insula::vm::opt
