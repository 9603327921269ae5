// A qemu plugin that counts executed instructions, and prints the count whenever the guest calls getppid.
// Debian ships no qemu-plugin.h, so the few functions used are declared here, as of qemu 7.2.
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t PluginId;
typedef struct Block Block;
typedef void SyscallHook(PluginId, unsigned, int64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                         uint64_t, uint64_t, uint64_t);

size_t qemu_plugin_tb_n_insns(const Block*);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, Block*));
void qemu_plugin_register_vcpu_tb_exec_inline(Block*, int operation, void* counter, uint64_t amount);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, SyscallHook*);

enum { kInlineAdd = 0, kAarch64Getppid = 173 };

int qemu_plugin_version = 1;
static uint64_t executed;

static void on_translation(PluginId id, Block* block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, kInlineAdd, &executed, qemu_plugin_tb_n_insns(block));
}

static void on_syscall(PluginId id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                       uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8) {
  if (number == kAarch64Getppid) {
    printf("%" PRIu64 "\n", executed);
    fflush(stdout);
  }
}

int qemu_plugin_install(PluginId id, const void* info, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
  return 0;
}
