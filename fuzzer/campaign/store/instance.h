/* instance.h: one campaign's folder, DIR/NAME: its lock, its format and whose it is. */
#pragma once
#include "campaign/store/folder.h"

#define INSTANCE_FORMAT 1
#define INSTANCE_DEFAULT_NAME "default"
#define INSTANCE_SETUP_NAME "fuzzer_setup"
#define INSTANCE_ADAPTER_NAME "adapter"

/* What makes a target the same one: its arguments and its program's contents, but not where the
 * program lies, so that a folder can move between machines. */
struct identity {
	char command[1024]; /* for people, and cut short if need be */
	uint64_t arguments_hash;
	uint64_t program_hash;
	uint64_t instance_id; /* of a saved one: random, and the same in any copy of its folder */
	bool may_be_rebuilt;  /* of a wanted one: a folder of another build will do */
};

struct identity identity_of_target(char *const *argv, const char *program_path);

/* That of a campaign on both. */
struct identity identity_of_pair(const struct identity *first, const struct identity *second);

/* Reads it from an instance's folder, and refuses a format that this version does not know. */
bool identity_load(struct identity *identity, const char *folder, struct error *err);

bool identity_matches(const struct identity *a, const struct identity *b);

struct instance {
	struct path folder;
	bool resumed; /* it held a campaign already */
	bool is_of_another_build;
	bool locked;
	int lock_fd;
};

/* Makes or reopens the folder, and locks it until instance_finish. Refuses one that is in use, or
 * that belongs to another target or another tool. Call instance_finish in either case. */
bool instance_init(struct instance *instance, const char *output, const char *name,
                   const struct identity *identity, struct error *err);

/* Makes the folder that of this build of its target. */
bool instance_adopt_build(struct instance *instance, const struct identity *identity,
                          struct error *err);

/* Accepts all zeros. */
void instance_finish(struct instance *instance);

/* Appends the instance folders that path stands for: itself, or else those directly inside it.
 * Fails if there are none. */
bool instance_find_all(const char *path, struct bytes_list *folders, struct error *err);
