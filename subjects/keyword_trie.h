/* keyword_trie.h: match keywords a byte at a time, so that a lexer can say exactly where a word
 * went wrong, or that it was merely cut short. It stands alone: copy it into any C parser.
 *
 *     static const char *const keywords[] = { "do", "else", "if", "while" };
 *     struct keyword_trie trie;
 *     keyword_trie_init(&trie, keywords, 4);
 *     struct keyword_match match = keyword_trie_match(&trie, text, size);
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* One more than the keywords' total length is always enough. */
#ifndef KEYWORD_TRIE_MAX_NODES
#define KEYWORD_TRIE_MAX_NODES 512
#endif

#define KEYWORD_NONE (-1)

struct keyword_trie {
	struct keyword_node {
		unsigned short child; /* node 0 is the root, so 0 is no link */
		unsigned short sibling;
		short keyword;
		unsigned char byte;
	} nodes[KEYWORD_TRIE_MAX_NODES];
	unsigned short count;
};

struct keyword_match {
	/* How many bytes of the text agree with some keyword. With no keyword, the next byte is the
	 * first wrong one; if there is no next byte, the text is incomplete. */
	size_t size;
	int keyword; /* the index of the keyword that those bytes spell, or KEYWORD_NONE */
};

static inline unsigned short keyword_trie_step(const struct keyword_trie *trie, unsigned short node,
                                               unsigned char byte)
{
	unsigned short child = trie->nodes[node].child;
	while (child && trie->nodes[child].byte != byte)
		child = trie->nodes[child].sibling;
	return child;
}

/* False if the keywords need more than KEYWORD_TRIE_MAX_NODES. */
static inline bool keyword_trie_init(struct keyword_trie *trie, const char *const *keywords,
                                     size_t count)
{
	trie->nodes[0] = (struct keyword_node){ .keyword = KEYWORD_NONE };
	trie->count = 1;
	for (size_t i = 0; i < count; i++) {
		unsigned short node = 0;
		for (const unsigned char *at = (const unsigned char *)keywords[i]; *at; at++) {
			unsigned short child = keyword_trie_step(trie, node, *at);
			if (!child) {
				if (trie->count == KEYWORD_TRIE_MAX_NODES)
					return false;
				child = trie->count++;
				trie->nodes[child] = (struct keyword_node){
					.sibling = trie->nodes[node].child,
					.keyword = KEYWORD_NONE,
					.byte = *at,
				};
				trie->nodes[node].child = child;
			}
			node = child;
		}
		trie->nodes[node].keyword = (short)i;
	}
	return true;
}

/* Follows the text for as long as it agrees with some keyword. */
static inline struct keyword_match keyword_trie_match(const struct keyword_trie *trie,
                                                      const unsigned char *text, size_t size)
{
	unsigned short node = 0;
	size_t used = 0;
	for (; used < size; used++) {
		unsigned short child = keyword_trie_step(trie, node, text[used]);
		if (!child)
			break;
		node = child;
	}
	return (struct keyword_match){ used, trie->nodes[node].keyword };
}
