/* fork.h: a copy of the stopped target for each input. */
#pragma once
#include "executor/server.h"
#include "executor/spawn.h"

/* With SERVER_OK, the observation is valid until the server's next run. */
enum server_result fork_run(struct server *server, struct run_request request,
                            struct observation *observation, struct error *err);
