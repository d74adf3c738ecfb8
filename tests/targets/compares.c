/* Compares its input in every way that has to be logged, each with a constant of its own, and
 * prints what came of it. */
#include <stdint.h>

#include "toy.h"

#define APART __attribute__((noinline))

/* Runs the instructions with the word in rcx and on the stack, and returns two flags. */
#define ASSEMBLED(name, instructions)                                                    \
	unsigned name(uint64_t word);                                                    \
	__asm__(".text\n.type " #name ", @function\n" #name ":\n"                        \
	        "mov %rdi, %rcx; mov %rdi, -8(%rsp); mov %rdi, %rax\n" instructions "\n" \
	        "sete %al; setb %ah; movzwl %ax, %eax; ret\n.size " #name ", . - " #name)

uint32_t global_word = 0x71727374;

ASSEMBLED(byte_register, "cmp $0x11, %cl");
ASSEMBLED(high_register, "mov $0x12, %al; cmp %al, %ah");
ASSEMBLED(short_register, "cmp $0x1314, %cx");
ASSEMBLED(negative_constant, "cmp $-3, %ecx");
ASSEMBLED(long_registers, "movabs $0x2122232425262728, %rax; cmp %rax, %rcx");
ASSEMBLED(red_zone, "cmpl $0x31323334, -8(%rsp)");
ASSEMBLED(red_zone_second, "mov $0x35363738, %eax; cmp -4(%rsp), %eax");
ASSEMBLED(indexed, "mov $1, %eax; cmpb $0x39, -8(%rsp, %rax, 2)");
ASSEMBLED(global_second, "cmp global_word(%rip), %ecx");
ASSEMBLED(global_first, "mov %ecx, global_word(%rip); cmpl $0x51525354, global_word(%rip)");
ASSEMBLED(tests, "test $0x6100, %ecx");
ASSEMBLED(ands, "and $-16, %ecx");
ASSEMBLED(subtracts, "sub $0x6263, %ecx");
ASSEMBLED(adds, "add $-0x6465, %ecx");
ASSEMBLED(gathers, "movabs $0x4142434445464748, %rdx; xor -8(%rsp), %rdx; xor $0x6768, %rcx\n"
                   "xor $0x696a, %rax; or %rdx, %rcx; or %rcx, %rax");
ASSEMBLED(address, "lea global_word(%rip), %rax; cmp %rax, %rcx");
/* Jumps lead to both ends of the comparison, which leaves no room for one. */
ASSEMBLED(cramped, "mov $0x66, %al; jmp 1f; 1: cmp %al, %cl; 2: jo 3f; jo 2b; 3: cmp %al, %al");

APART static int tail_call(const char *text)
{
	return strcmp(text, "tail call");
}

/* Its cases fall into one another, so a window must not span them. */
APART static unsigned switches(unsigned char byte, volatile unsigned sum)
{
	// clang-format off
	switch (byte) {
	case 'A': sum += sum == 1; __attribute__((fallthrough));
	case 'B': sum += sum == 2; __attribute__((fallthrough));
	case 'C': sum += sum < 9; __attribute__((fallthrough));
	case 'D': sum += sum == 4; __attribute__((fallthrough));
	case 'E': sum += sum > 3; __attribute__((fallthrough));
	case 'F': sum *= 3; __attribute__((fallthrough));
	default: return sum;
	}
	// clang-format on
}

/* A computed goto, into what would be the middle of a window. */
unsigned jumps(uint64_t word);
__asm__(".section .data.rel.ro, \"aw\"; .balign 8; 9: .quad 1f, 2f\n"
        ".text\n.type jumps, @function\njumps:\n"
        "mov %edi, %eax; and $1, %edi; lea 9b(%rip), %rcx; jmp *(%rcx, %rdi, 8)\n"
        "1: cmp %edi, %eax\n2: sete %al; movzbl %al, %eax; ret\n.size jumps, . - jumps");

int main(void)
{
	static unsigned (*const checks[])(uint64_t) = {
		byte_register,  high_register, short_register,  negative_constant,
		long_registers, red_zone,      red_zone_second, indexed,
		global_second,  global_first,  tests,           ands,
		subtracts,      adds,          address,         cramped,
		jumps,          gathers,
	};
	static volatile size_t length = 7;
	toy_read(STDIN_FILENO);
	/* More work that is the same for every input than the log can hold. */
	for (volatile unsigned i = 0; getenv("TOY_DAWDLES") && i < 2000; i = i + 1)
		;
	char folder[256];
	if (!getcwd(folder, sizeof folder) || strcmp(folder, toy_text) == 0 || toy_size == 0)
		return 1;
	uint64_t word;
	memcpy(&word, toy_text, sizeof word);
	for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
		printf("%x ", checks[i](word));
	printf("%u %d %d %d %d\n", switches((unsigned char)toy_text[0], 1),
	       strcmp(toy_text, "whole string") == 0,
	       strncmp(toy_text, "bounded string", length) == 0,
	       memcmp(toy_text, "mem\0ory!", length) == 0, tail_call(toy_text) == 0);
	return toy_judge();
}
