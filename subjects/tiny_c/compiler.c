/* compiler.c: a one-pass compiler for Tiny-C.
 *
 *     program    = statement
 *     statement  = "if" condition statement [ "else" statement ]
 *                | "while" condition statement
 *                | "do" statement "while" condition ";"
 *                | "{" { statement } "}" | [ expression ] ";"
 *     condition  = "(" expression ")"
 *     expression = variable "=" expression | sum [ "<" sum ]
 *     sum        = term { ( "+" | "-" ) term }
 *     term       = variable | integer | condition
 */
#include <stdlib.h>

#include "lexer.h"
#include "program.h"

struct compiler {
	struct lexer lexer;
	struct program *program;
	unsigned depth;
	const char *reason;
};

static bool compile_expression(struct compiler *compiler);
static bool compile_statement(struct compiler *compiler);

static bool refuse(struct compiler *compiler, const char *reason)
{
	compiler->reason = reason;
	return false;
}

static bool take(struct compiler *compiler, char mark)
{
	return lexer_take_mark(&compiler->lexer, mark);
}

/* Returns the instruction's number. */
static uint32_t emit(struct compiler *compiler, enum operation operation, uint32_t operand)
{
	struct program *program = compiler->program;
	program->code[program->size] = (struct instruction){ operation, operand };
	return program->size++;
}

static void land_here(struct compiler *compiler, uint32_t jump)
{
	compiler->program->code[jump].operand = compiler->program->size;
}

static bool nest(struct compiler *compiler, bool (*compile)(struct compiler *))
{
	if (compiler->depth == MAX_NESTING)
		return refuse(compiler, "nesting too deep");
	compiler->depth++;
	bool compiled = compile(compiler);
	compiler->depth--;
	return compiled;
}

static bool finish_parentheses(struct compiler *compiler)
{
	return nest(compiler, compile_expression) &&
	       (take(compiler, ')') || refuse(compiler, "expected ')'"));
}

static bool compile_condition(struct compiler *compiler)
{
	return take(compiler, '(') ? finish_parentheses(compiler)
	                           : refuse(compiler, "expected '('");
}

static bool compile_term(struct compiler *compiler)
{
	uint32_t operand;
	if (lexer_take_variable(&compiler->lexer, &operand))
		emit(compiler, OP_FETCH, operand);
	else if (lexer_take_integer(&compiler->lexer, &operand))
		emit(compiler, OP_PUSH, operand);
	else if (take(compiler, '('))
		return finish_parentheses(compiler);
	else
		return refuse(compiler, "syntax error");
	return true;
}

static bool compile_sum(struct compiler *compiler)
{
	if (!compile_term(compiler))
		return false;
	for (bool adds; (adds = take(compiler, '+')) || take(compiler, '-');) {
		if (!compile_term(compiler))
			return false;
		emit(compiler, adds ? OP_ADD : OP_SUBTRACT, 0);
	}
	return true;
}

static bool compile_expression(struct compiler *compiler)
{
	size_t start = compiler->lexer.at;
	uint32_t variable;
	if (lexer_take_variable(&compiler->lexer, &variable) && take(compiler, '=')) {
		if (!nest(compiler, compile_expression))
			return false;
		emit(compiler, OP_STORE, variable);
		return true;
	}
	compiler->lexer.at = start;
	if (!compile_sum(compiler))
		return false;
	if (take(compiler, '<')) {
		if (!compile_sum(compiler))
			return false;
		emit(compiler, OP_LESS, 0);
	}
	return true;
}

static bool end_statement(struct compiler *compiler)
{
	return take(compiler, ';') || refuse(compiler, "expected ';'");
}

static bool compile_if(struct compiler *compiler)
{
	if (!compile_condition(compiler))
		return false;
	uint32_t skip = emit(compiler, OP_JUMP_IF_ZERO, 0);
	if (!nest(compiler, compile_statement))
		return false;
	if (lexer_take_keyword(&compiler->lexer, KEYWORD_ELSE)) {
		uint32_t skip_else = emit(compiler, OP_JUMP, 0);
		land_here(compiler, skip);
		skip = skip_else;
		if (!nest(compiler, compile_statement))
			return false;
	}
	land_here(compiler, skip);
	return true;
}

static bool compile_while(struct compiler *compiler)
{
	uint32_t start = compiler->program->size;
	if (!compile_condition(compiler))
		return false;
	uint32_t leave = emit(compiler, OP_JUMP_IF_ZERO, 0);
	if (!nest(compiler, compile_statement))
		return false;
	emit(compiler, OP_JUMP, start);
	land_here(compiler, leave);
	return true;
}

static bool compile_do(struct compiler *compiler)
{
	uint32_t start = compiler->program->size;
	if (!nest(compiler, compile_statement))
		return false;
	if (!lexer_take_keyword(&compiler->lexer, KEYWORD_WHILE))
		return refuse(compiler, "expected 'while'");
	if (!compile_condition(compiler))
		return false;
	emit(compiler, OP_JUMP_UNLESS_ZERO, start);
	return end_statement(compiler);
}

static bool compile_block(struct compiler *compiler)
{
	while (!take(compiler, '}'))
		if (!nest(compiler, compile_statement))
			return false;
	return true;
}

static bool compile_statement(struct compiler *compiler)
{
	if (lexer_take_keyword(&compiler->lexer, KEYWORD_IF))
		return compile_if(compiler);
	if (lexer_take_keyword(&compiler->lexer, KEYWORD_WHILE))
		return compile_while(compiler);
	if (lexer_take_keyword(&compiler->lexer, KEYWORD_DO))
		return compile_do(compiler);
	if (take(compiler, '{'))
		return compile_block(compiler);
	if (take(compiler, ';'))
		return true;
	if (!compile_expression(compiler))
		return false;
	emit(compiler, OP_POP, 0);
	return end_statement(compiler);
}

struct compile_error program_compile(struct program *program, const uint8_t *text, size_t size)
{
	/* Each instruction has a byte of the text to itself, but for the last one before an error.
	 */
	*program = (struct program){ .code = malloc((size + 1) * sizeof *program->code) };
	if (!program->code)
		abort();
	struct compiler compiler;
	compiler.program = program;
	compiler.depth = 0;
	compiler.reason = NULL;
	lexer_init(&compiler.lexer, text, size);
	if (compile_statement(&compiler) && compiler.lexer.at < size)
		refuse(&compiler, "text after the statement");
	return (struct compile_error){ compiler.reason, compiler.lexer.furthest };
}
