/* gate.S: see gate.h. Also the string functions, since libc's use the vector registers. */
#include <sys/syscall.h>

#define LABEL(name) .globl name; .hidden name; name:
/* Offsets into ucontext's gregs. */
#define REGISTER(index) (8 * (index))(%r11)

	.text
LABEL(gate_start)
LABEL(sys_call)
	mov	%rdi, %rax
	mov	%rsi, %rdi
	mov	%rdx, %rsi
	mov	%rcx, %rdx
	mov	%r8, %r10
	mov	%r9, %r8
	mov	8(%rsp), %r9
	syscall
	ret

LABEL(gate_sigreturn)
	mov	$SYS_rt_sigreturn, %rax
	syscall

LABEL(gate_native)
	syscall
	jmp	*gate_native_return(%rip)
LABEL(gate_end)

LABEL(gate_knock)
	mov	$SYS_getpid, %eax
	syscall
	ret

LABEL(gate_trap)
	mov	$SYS_getpid, %eax
	syscall
LABEL(gate_trapped)
	ud2

LABEL(gate_emulate)
	mov	%rsp, %r11
	mov	gate_stack_top(%rip), %rsp
	push	%r11
	push	%r11		/* twice, for alignment */
	push	%rcx
	push	%r9
	push	%r8
	push	%r10
	push	%rdx
	push	%rsi
	push	%rdi
	push	%rax
	mov	%rsp, %rdi
	lea	56(%rsp), %rsi
	call	worker_emulate_patched
	pop	%r11
	pop	%rdi
	pop	%rsi
	pop	%rdx
	pop	%r10
	pop	%r8
	pop	%r9
	pop	%rcx
	pop	%rsp
	jmp	*%rcx

LABEL(gate_restart)
	mov	gate_stack_top(%rip), %rsp
	cld
	call	*%rdi

LABEL(gate_resume)
	mov	%rdi, %r11
	mov	%rsi, %rax
	mov	REGISTER(0), %r8
	mov	REGISTER(1), %r9
	mov	REGISTER(2), %r10
	mov	REGISTER(4), %r12
	mov	REGISTER(5), %r13
	mov	REGISTER(6), %r14
	mov	REGISTER(7), %r15
	mov	REGISTER(8), %rdi
	mov	REGISTER(9), %rsi
	mov	REGISTER(10), %rbp
	mov	REGISTER(11), %rbx
	mov	REGISTER(12), %rdx
	mov	REGISTER(15), %rsp
	mov	REGISTER(16), %rcx
	jmp	*%rcx

LABEL(memmove)
	mov	%rdi, %rax
	sub	%rsi, %rax
	cmp	%rdx, %rax
	jae	memcpy
	mov	%rdi, %rax
1:	mov	-1(%rsi, %rdx), %cl
	mov	%cl, -1(%rdi, %rdx)
	dec	%rdx
	jnz	1b
	ret

LABEL(memcpy)
	mov	%rdi, %rax
	mov	%rdx, %rcx
	rep movsb
	ret

LABEL(memset)
	mov	%rdi, %r8
	mov	%esi, %eax
	mov	%rdx, %rcx
	rep stosb
	mov	%r8, %rax
	ret

LABEL(memcmp)
	xor	%eax, %eax
	xor	%r8d, %r8d
1:	cmp	%rdx, %r8
	je	2f
	movzbl	(%rdi, %r8), %eax
	movzbl	(%rsi, %r8), %ecx
	inc	%r8
	sub	%ecx, %eax
	jz	1b
2:	ret

LABEL(strlen)
	mov	$-1, %rax
1:	inc	%rax
	cmpb	$0, (%rdi, %rax)
	jne	1b
	ret

	.bss
	.balign	8
LABEL(gate_native_return)
	.zero	8
LABEL(gate_stack_top)
	.zero	8

	.section .note.GNU-stack, "", @progbits
