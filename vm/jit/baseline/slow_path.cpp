// Runs the instruction at which baseline code has stopped, and fills in its site so that the next time can be fast.
#include <vector>

#include "classfile/bytecode.h"
#include "interpreter/arithmetic.h"
#include "jit/exits.h"
#include "jit/jit.h"
#include "jit/method_profile.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/linking/selection.h"
#include "runtime/tenancy.h"

namespace insula::vm::jit {
namespace {

// `claim` says whether this thread may take a free row.
void count_type(TypeCounts& types, const Class& klass, FunctionRef<bool(unsigned row)> claim) {
  for (const unsigned row : {0, 1}) {
    if (types.classes[row] == ClassId::none && claim(row)) types.classes[row] = klass.id();
    if (types.classes[row] != klass.id()) continue;
    ++types.counts[row];
    return;
  }
  ++types.others;
}

// The operands are read from the frame after each safepoint, as a collection updates them there.
class StoppedFrame {
 public:
  StoppedFrame(Thread& self, FrameLink& stub)
      : self_(self),
        jit_(Jit::of(self)),
        frame_(*stub.caller),
        profile_(*frame_.at<MethodProfile*>(profile_offset)),
        method_(profile_.method),
        holder_(*method_.holder),
        layout_(*profile_.baseline.layout),
        stop_(layout_.stop_at(profile_.baseline.offset_of(stub.return_address))),
        instruction_(decode(method_.code(), stop_.bci)),
        locals_(&frame_.at<Slot>(locals_offset(method_.code()))),
        operands_(locals_ + stop_.first_operand),
        next_(profile_.baseline.at(stop_.resume)),
        exit_(self, stub) {
    const bool has_operands = stop_.reason != Stop::Reason::failed_check;
    exit_.live_slots = has_operands ? stop_.first_operand + stop_.operands : method_.code().max_locals;
  }

  Slot run() {
    const HandleScope scope{self_};
    const Slot result = self_.has_exception() ? Slot{} : catch_pending([&] { return serve_stop(); });
    if (self_.has_exception() && !has_left()) dispatch_exception();
    return result;
  }

  // Where the code goes on.
  const std::uint8_t* next() const { return next_; }

 private:
  bool has_left() const { return next_ == jit_.stubs().leave_frame; }

  // Unlocking is no safepoint unless it throws, so a result that is a reference stays good.
  void leave(Object* locked) {
    next_ = jit_.stubs().leave_frame;
    if (locked != nullptr && !try_unlock(self_, locked)) catch_pending([&] { unlock(self_, locked); });
  }
  Object* locked() const { return method_.flags.is_synchronized() ? decode(frame_.at<Ref>(locked_offset)) : nullptr; }

  void dispatch_exception() {
    const unsigned max_locals = method_.code().max_locals;
    exit_.live_slots = max_locals;
    profile_.note(stop_.bci, Incident::thrown);
    const std::optional<Bci> handler = find_handler(self_, method_, stop_.bci);
    if (!handler) return leave(locked());
    self_.yield_to_pause();  // a loop may consist of nothing but handlers
    locals_[max_locals] = Slot::of(std::exchange(self_.exception, Ref::null));
    next_ = profile_.baseline.at(layout_.entry_at(*handler));
  }

  Slot serve_stop() {
    switch (stop_.reason) {
      case Stop::Reason::instruction:
        return execute();
      case Stop::Reason::failed_check:
        raise_failed_check();
      case Stop::Reason::method_lock:
        lock_unless_stopped(self_, locked());
        return {};
      case Stop::Reason::method_is_hot:
        jit_.policy().on_calls_counted(self_, profile_);
        return {};
      case Stop::Reason::loop_header:
        return at_loop_header();
    }
    return {};
  }

  Slot at_loop_header() {
    if (self_.should_poll(&frame_)) self_.poll(&frame_);
    if (profile_.loops.left >= 0) return {};
    const bool can_replace = stop_.first_operand == method_.code().max_locals;
    const void* code =
        jit_.policy().on_loops_counted(self_, profile_, can_replace ? std::optional{stop_.bci} : std::nullopt);
    if (code == nullptr) return {};

    const Handle lock_held = self_.handle(locked());
    const Slot argument = Slot::of(locals_);
    self_.mirror(holder_);
    exit_.drop_newest();
    const Slot result = jit_.stubs().enter(self_, method_, &argument, 1, code);
    leave(lock_held.raw());
    return result;
  }

  [[noreturn]] void raise_failed_check() {
    if (instruction_.opcode >= Opcode::idiv && instruction_.opcode <= Opcode::lrem) raise_division_by_zero(self_);
    Object* array = non_null(0);
    const auto index = operands_[1].as<std::int32_t>();
    if (index < 0 || index >= array->length()) raise_array_index(self_, index, array->length());
    raise_array_store(self_, non_null(2)->klass());
  }

  Slot execute() {
    if (instruction_.info().has(OpInfo::invokes)) return invoke();
    if (instruction_.info().has(OpInfo::returns)) {
      unlock(self_, locked());
      return {};
    }
    switch (instruction_.opcode) {
      case Opcode::ldc:
      case Opcode::ldc2_w:
        return load_constant();
      case Opcode::frem:
        return Slot::of(java::remainder(operands_[0].as<float>(), operands_[1].as<float>()));
      case Opcode::drem:
        return Slot::of(java::remainder(operands_[0].as<double>(), operands_[2].as<double>()));
      case Opcode::f2i:
        return Slot::of(java::convert<std::int32_t>(operands_[0].as<float>()));
      case Opcode::f2l:
        return Slot::of(java::convert<std::int64_t>(operands_[0].as<float>()));
      case Opcode::d2i:
        return Slot::of(java::convert<std::int32_t>(operands_[0].as<double>()));
      case Opcode::d2l:
        return Slot::of(java::convert<std::int64_t>(operands_[0].as<double>()));
      case Opcode::getstatic:
        return access_field(FieldAccess::get_static);
      case Opcode::putstatic:
        return access_field(FieldAccess::put_static);
      case Opcode::getfield:
        return access_field(FieldAccess::get_field);
      case Opcode::putfield:
        return access_field(FieldAccess::put_field);
      case Opcode::new_:
        return new_object();
      case Opcode::newarray:
        return new_array(self_.vm.known.primitive(kind_of_type_code(instruction_.immediate)));
      case Opcode::anewarray:
        return new_array(named_class());
      case Opcode::multianewarray:
        return new_nested_arrays();
      case Opcode::checkcast:
      case Opcode::instanceof:
        return check_type();
      case Opcode::monitorenter:
        lock_unless_stopped(self_, non_null(0));
        return {};
      case Opcode::monitorexit:
        unlock(self_, non_null(0));
        return {};
      default:
        INSULA_CHECK(instruction_.opcode == Opcode::athrow);
        self_.exception = encode(non_null(0));
        return {};
    }
  }

  const BaselineLayout::Site& place() const { return *layout_.site_at(stop_.bci); }
  template <class T>
  T& site() const {
    return profile_.site<T>(place());
  }
  Class& named_class() const { return resolve_class(self_, holder_, instruction_.index); }

  Object* non_null(unsigned operand) const {
    auto* object = operands_[operand].as<Object*>();
    if (object == nullptr) raise(self_, error::null_pointer);
    return object;
  }

  Slot load_constant() {
    const Slot value = resolve_constant(self_, holder_, instruction_.index);
    std::atomic<const void*>& address = site<ConstantSite>().value;
    if (holder_.constants().tag(instruction_.index) == Tag::class_) {
      address = &named_class().mirror;
    } else if (const auto* loaded = holder_.resolved[instruction_.index].get<LoadedConstant>(Use::load)) {
      address = loaded->kind == Kind::reference ? static_cast<const void*>(&loaded->object) : &loaded->primitive;
    }
    return value;
  }

  Slot access_field(FieldAccess access) {
    const Field& field = resolve_field_access(self_, method_, instruction_.index, access);
    const bool is_static = field.flags.is_static();
    const bool is_write = access == FieldAccess::put_field || access == FieldAccess::put_static;
    if (!is_static || holder_.resolved[instruction_.index].get<Field>(Use::static_field) != nullptr) {
      auto& filled = site<FieldSite>();
      const Class& owner = *field.holder;
      const Ref* statics = field.kind == Kind::reference ? &owner.static_references : &owner.static_primitives;
      if (is_static) filled.statics = reinterpret_cast<std::uintptr_t>(statics);
      if (is_write) filled.is_volatile = field.flags.is_volatile() ? 1 : 0;
      filled.offset.store(field.offset, std::memory_order_release);
    }
    Object* base = is_static ? statics_for(self_, field) : non_null(0);
    if (!is_write) return load_field(base, field);
    store_field(base, field, operands_[is_static ? 0 : 1]);
    return {};
  }

  Slot new_object() {
    Class& klass = resolve_instantiable_class(self_, holder_, instruction_.index);
    if (klass.is_initialized()) site<AllocationSite>().klass.store(klass.id(), std::memory_order_release);
    return Slot::of(allocate_instance(self_, klass));
  }

  Slot new_array(Class& component) {
    Class& klass = array_of(self_, component);
    site<AllocationSite>().klass.store(klass.id(), std::memory_order_release);
    return Slot::of(allocate_array(self_, klass, operands_[0].as<std::int32_t>()));
  }

  Slot new_nested_arrays() {
    std::vector<std::int32_t> lengths(stop_.operands);
    for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = operands_[i].as<std::int32_t>();
    return Slot::of(new_multi_array(self_, named_class(), lengths).ref());
  }

  Slot check_type() {
    const Class& type = named_class();
    const Class& actual = non_null(0)->klass();
    if (auto& filled = site<CastSite>(); filled.klass.exchange(type.id()) == ClassId::none) {
      count_type(filled, actual, [](unsigned) { return true; });
    }
    const bool is_instance = actual.is_subtype_of(type);
    if (instruction_.opcode == Opcode::instanceof) return Slot::of(is_instance);
    if (!is_instance) raise_class_cast(self_, actual, type);
    return operands_[0];
  }

  Slot invoke() {
    Method& callee = choose_callee();
    exit_.live_slots = stop_.first_operand;
    return callee.invoke(self_, operands_);
  }

  Method& choose_callee() {
    const unsigned index = instruction_.index;
    switch (instruction_.opcode) {
      case Opcode::invokestatic: {
        Method& callee = resolve_static_call(self_, holder_, index);
        return called_directly(callee, callee.holder->is_initialized());
      }
      case Opcode::invokespecial: {
        Method& callee = resolve_special_call(self_, holder_, index);
        non_null(0);
        return called_directly(callee, true);
      }
      case Opcode::invokedynamic:
        return linked(resolve_dynamic_call(self_, holder_, index, method_.code().bytes + offset_of(stop_.bci)));
      default: {
        const Callee callee = resolve_virtual_call(self_, holder_, index);
        Class& receiver = non_null(0)->klass();
        if (instruction_.opcode == Opcode::invokeinterface) check_receiver(self_, holder_, index, receiver);
        return callee.linked != nullptr ? linked(*callee.linked) : selected(*callee.method, receiver);
      }
    }
  }

  Method& called_directly(Method& callee, bool may_remember) {
    auto& filled = site<DirectCallSite>();
    ++filled.count;
    if (may_remember) filled.target.store(&callee, std::memory_order_release);
    return callee;
  }

  Method& linked(const LinkedCall& call) {
    operands_[stop_.operands] = Slot::of(call.appendix);
    if (place().type != SiteType::linked_call) return *call.target;
    site<DirectCallSite>().appendix = &call.appendix;
    return called_directly(*call.target, true);
  }

  Method& selected(Method& resolved, Class& receiver) {
    Method& callee = select_method(self_, resolved, receiver);
    if (place().type != SiteType::virtual_call) return callee;
    auto& filled = site<VirtualCallSite>();
    filled.resolved.store(&resolved, std::memory_order_release);
    count_type(filled, receiver, [&](unsigned row) {
      Method* none = nullptr;
      return filled.targets[row].compare_exchange_strong(none, &callee);
    });
    return callee;
  }

  Thread& self_;
  Jit& jit_;
  FrameLink& frame_;
  MethodProfile& profile_;
  Method& method_;
  Class& holder_;
  const BaselineLayout& layout_;
  const Stop& stop_;
  const Instruction instruction_;
  Slot* const locals_;
  Slot* const operands_;
  const std::uint8_t* next_;
  ExitFrame exit_;
};

}  // namespace

Slot exit_to_slow_path(Thread& self, FrameLink& stub) noexcept {
  StoppedFrame frame{self, stub};
  const Slot result = frame.run();
  stub.return_address = frame.next();
  return result;
}

}  // namespace insula::vm::jit
