// Built as bcryptprimitives.dll, which Go loads as it starts, this fills the two
// gaps in Wine 8 that stop any Go program. So the binary needs no change.
#include <windows.h>
#include <winternl.h>

BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

// Wine lacks this source of randomness.
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }

// Wine answers the newer way to delete a file with "not implemented". Go falls
// back on the older way only at the answer that an old Windows gives.
static NTSTATUS NTAPI set_information(HANDLE file, PIO_STATUS_BLOCK status, PVOID data, ULONG size, ULONG kind) {
  const ULONG disposition_ex = 64;
  const NTSTATUS invalid_info_class = 0xC0000003;
  return kind == disposition_ex ? invalid_info_class : NtSetInformationFile(file, status, data, size, kind);
}

// Go finds NtSetInformationFile in ntdll's exports, whose entries are 32-bit
// offsets. This library has to be based a little above ntdll.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID unused) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  HMODULE module = GetModuleHandleA("ntdll.dll");
  BYTE *ntdll = (BYTE *)module, *original = (BYTE *)GetProcAddress(module, "NtSetInformationFile");
  IMAGE_NT_HEADERS *headers = (void *)(ntdll + ((IMAGE_DOS_HEADER *)ntdll)->e_lfanew);
  IMAGE_EXPORT_DIRECTORY *exports = (void *)(ntdll + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
  DWORD *offsets = (void *)(ntdll + exports->AddressOfFunctions), protection;
  ULONG_PTR offset = (BYTE *)set_information - ntdll;
  if (offset > MAXDWORD) return TRUE;
  for (DWORD i = 0; i < exports->NumberOfFunctions; i++) {
    if (ntdll + offsets[i] == original && VirtualProtect(&offsets[i], sizeof *offsets, PAGE_READWRITE, &protection)) offsets[i] = offset;
  }
  return TRUE;
}
