#include "vm/services/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <format>
#include <span>

namespace tessera::vm {
namespace {

std::string demangle_name(const char* name) {
  char* demangled_name = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  std::string result = demangled_name != nullptr ? demangled_name : name;
  std::free(demangled_name);
  return result;
}

std::string find_function(const char* file, std::uintptr_t offset) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file);
  std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    const char* names = file + sections[table.sh_link].sh_offset;
    std::span symbols(reinterpret_cast<const Elf64_Sym*>(file + table.sh_offset), table.sh_size / sizeof(Elf64_Sym));
    for (const Elf64_Sym& symbol : symbols) {
      bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      if (is_function && offset - symbol.st_value < symbol.st_size) return demangle_name(names + symbol.st_name);
    }
  }
  return {};
}

std::string find_function_in_file(const char* path, std::uintptr_t offset) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  off_t bytes = lseek(descriptor, 0, SEEK_END);
  void* file = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (file == MAP_FAILED) return {};
  std::string name = find_function(static_cast<const char*>(file), offset);
  munmap(file, bytes);
  return name;
}

}  // namespace

std::string describe_code_address(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return std::format("{}", address);
  std::uintptr_t offset = static_cast<const char*>(address) - static_cast<const char*>(library.dli_fbase);
  return std::format("{}+{:#x} {}", basename(library.dli_fname), offset,
                     find_function_in_file(library.dli_fname, offset));
}

}  // namespace tessera::vm
