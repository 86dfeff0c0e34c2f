/* Hand-written code whose unwind tables send the walk to wild addresses, or round in a circle. */
static volatile unsigned long mod = 1000003, sink;

#define SPIN(name, rules)                                                       \
    void name(long turns);                                                      \
    __asm__(".text\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n"   \
            rules "\n1: dec %rdi\njnz 1b\nret\n.cfi_endproc\n"                  \
            ".size " #name ", . - " #name)

SPIN(wild_frame, ".cfi_def_cfa %rdi, 0");
SPIN(far_frame, ".cfi_def_cfa_offset 0x7ffffff0");
SPIN(circle, ".cfi_signal_frame\n.cfi_def_cfa_offset 0\n.cfi_register %rip, %rip");
SPIN(bad_rule, ".cfi_escape 0x0f, 3, 0x30, 0x06, 0x06");

int main(void)
{
    for (int i = 0; i < 10; i++) {
        wild_frame(5000000); /* count: 10 */
        far_frame(5000000);
        circle(5000000);
        bad_rule(5000000); /* count: 10 */
    }
    return 0;
}
