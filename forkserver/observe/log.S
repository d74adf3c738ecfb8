/* log.S: the routine that trampolines call. They have stepped over the red zone, and pushed rax,
 * two operands and a site. It takes all that back. The flags are not kept: a comparison or a call
 * comes next. */
	.text
	.globl	comparisons_entry
	.hidden	comparisons_entry
comparisons_entry:
	/* A target may make very many before it looks at its input. */
	cmpl	$0, comparisons_to_skip(%rip)
	je	1f
	decl	comparisons_to_skip(%rip)
	jmp	2f
1:	push	%rdx
	mov	%rsp, %rax
	push	%rcx
	push	%rsi
	push	%rdi
	push	%r8
	push	%r9
	push	%r10
	push	%r11
	mov	%rax, %rdi
	call	comparisons_log
	pop	%r11
	pop	%r10
	pop	%r9
	pop	%r8
	pop	%rdi
	pop	%rsi
	pop	%rcx
	pop	%rdx
2:	mov	32(%rsp), %rax
	ret	$(32 + 128)

	.section .note.GNU-stack, "", @progbits
