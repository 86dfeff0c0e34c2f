/* The x86-64 port of cpu.h, for AT&T syntax. */
#include "instrument/assembly/cpu.h"

#include "instrument/callers.h"

#include <string.h>

/* Also with a letter for the operands' size. */
static bool is_sized(const char *mnemonic, const char *list)
{
	size_t length = strlen(mnemonic);
	g_autofree char *stem = length > 1 && strchr("bwlq", mnemonic[length - 1]) ?
					g_strndup(mnemonic, length - 1) :
					nullptr;

	return word_is_among(mnemonic, list) || (stem && word_is_among(stem, list));
}

/* inc leaves the carry flag alone, so a test of that alone does not matter. */
static bool tests_other_flags(const char *mnemonic)
{
	static const char *const families[] = { "j", "set", "cmov", "fcmov", "loop" };

	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if (g_str_has_prefix(mnemonic, families[i]))
			return !word_is_among(mnemonic + strlen(families[i]),
					      "b c ae nb nc nae mp mpq");
	return is_sized(mnemonic, "lahf pushf adox into");
}

/* Shifts, rotations and bit tests may leave flags as they were, so they are not here. */
static bool sets_other_flags(const char *mnemonic)
{
	return is_sized(mnemonic,
			"add sub cmp test and or xor neg inc dec adc sbb mul imul div idiv "
			"bsf bsr popcnt lzcnt tzcnt andn blsi blsmsk blsr bzhi bextr xadd "
			"cmpxchg call ret") ||
	       word_is_among(mnemonic + (*mnemonic == 'v'), "comiss comisd ucomiss ucomisd ptest");
}

static enum flow_kind flow_of(const char *mnemonic)
{
	if (is_sized(mnemonic, "jmp"))
		return FLOW_JUMP;
	if (*mnemonic == 'j' || g_str_has_prefix(mnemonic, "loop") ||
	    strcmp(mnemonic, "xbegin") == 0)
		return FLOW_BRANCH;
	if (is_sized(mnemonic, "call"))
		return FLOW_CALL;
	if (is_sized(mnemonic, "ret iret uiret"))
		return FLOW_RETURN;
	if (is_sized(mnemonic, "ud1 ud2 hlt"))
		return FLOW_TRAP;
	return word_is_among(mnemonic, "syscall sysenter int int3") ? FLOW_UNKNOWN : FLOW_ON;
}

struct operation cpu_operation(const char *mnemonic)
{
	return (struct operation){
		.flow = flow_of(mnemonic),
		.reads_flags = tests_other_flags(mnemonic),
		.sets_flags = sets_other_flags(mnemonic),
		.is_prefix = *mnemonic == '{' ||
			     word_is_among(mnemonic,
					   "lock rep repe repz repne repnz notrack bnd rex rex64 "
					   "data16 addr32 cs ds fs gs xacquire xrelease"),
		.is_padding = is_sized(mnemonic, "nop"),
		.must_lead = g_str_has_prefix(mnemonic, "endbr") || is_sized(mnemonic, "nop"),
		.is_near = g_str_has_prefix(mnemonic, "loop") || g_str_has_suffix(mnemonic, "cxz"),
	};
}

bool cpu_binds_next(const char *operands, size_t length)
{
	const char *at = memchr(operands, '@', length);

	return at && operands + length - at > 5 &&
	       (g_ascii_strncasecmp(at, "@tlsgd", 6) == 0 ||
		g_ascii_strncasecmp(at, "@tlsld", 6) == 0 ||
		g_ascii_strncasecmp(at, "@tlsde", 6) == 0);
}

bool cpu_is_indirect(const char *operand, size_t length)
{
	/* The others are retpolines. */
	return length == 0 || *operand == '*' || text_starts(operand, "__x86_indirect_thunk") ||
	       text_starts(operand, "__llvm_retpoline");
}

bool cpu_is_stack_pointer(const char *name)
{
	return text_starts(name, "%rsp") || (name[0] == '7' && !g_ascii_isdigit(name[1]));
}

static void append_stack_move(GString *out, const char *instruction, int bytes, bool frame_on_stack)
{
	g_string_append_printf(out, "\t%s\n", instruction);
	if (frame_on_stack)
		g_string_append_printf(out, "\t.cfi_adjust_cfa_offset %d\n", bytes);
}

void cpu_append_counter(GString *out, const char *symbol, uint32_t counter, bool keep_flags,
			bool frame_on_stack)
{
	g_autofree char *place =
		g_strdup_printf("%%gs:%s+%zu(%%rip)", symbol, counter * sizeof(uint64_t));

	if (!keep_flags) {
		g_string_append_printf(out, "\n\tincq %s\n\t", place);
		return;
	}
	/* Past the red zone, in which a leaf function keeps its variables. */
	append_stack_move(g_string_append_c(out, '\n'), "leaq -128(%rsp), %rsp", 128,
			  frame_on_stack);
	append_stack_move(out, "pushq %rax", 8, frame_on_stack);
	g_string_append_printf(out, "\tmovq %s, %%rax\n\tleaq 1(%%rax), %%rax\n\tmovq %%rax, %s\n",
			       place, place);
	append_stack_move(out, "popq %rax", -8, frame_on_stack);
	append_stack_move(out, "leaq 128(%rsp), %rsp", -128, frame_on_stack);
}

void cpu_append_jump(GString *out, const char *label)
{
	g_string_append_printf(out, "\tjmp %s\n\t", label);
}

const char *cpu_after_atomic_prefix(const char *instruction)
{
	const char *word = instruction + strspn(instruction, " \t");

	return text_starts(word, "lock") ? word + strlen("lock") : nullptr;
}
