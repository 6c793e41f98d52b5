#include "tenancy/limits/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/check.h"
#include "support/units.h"

namespace insula::vm {
namespace {

const link_map& link_map_of(void* library) {
  link_map* map = nullptr;
  INSULA_CHECK(dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0);
  return *map;
}

// The loader has made the addresses among these absolute.
std::uintptr_t dynamic_entry(const link_map& map, std::int64_t tag) {
  const ElfW(Dyn)* entry = map.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_val;
}

// The table's page stays writable, as it may also hold the library's data.
void overwrite_slot(std::uintptr_t slot, void* function) {
  INSULA_CHECK(mprotect(reinterpret_cast<void*>(slot & ~(page_size - 1)), page_size, PROT_READ | PROT_WRITE) == 0);
  *reinterpret_cast<void**>(slot) = function;
}

}  // namespace

void replace_imports(void* library, std::span<const ImportReplacement> replacements) {
  const link_map& map = link_map_of(library);
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamic_entry(map, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(map, DT_STRTAB));
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const std::span relocations{reinterpret_cast<const ElfW(Rela)*>(dynamic_entry(map, table)),
                                dynamic_entry(map, size) / sizeof(ElfW(Rela))};
    for (const auto& relocation : relocations) {
      const std::string_view name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      const auto found = std::ranges::find(replacements, name, &ImportReplacement::name);
      if (found != replacements.end()) overwrite_slot(map.l_addr + relocation.r_offset, found->function);
    }
  }
}

std::string_view file_name_of(void* library) {
  const std::string_view path = link_map_of(library).l_name;
  return path.substr(path.rfind('/') + 1);
}

}  // namespace insula::vm
