/* Queues a response, with the headers that keep other sites away from the page, and the page from them. */
#pragma once

#include <microhttpd.h>

#include "base/json.h"

#define JSON_TYPE "application/json"

enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, const void *bytes,
                        size_t size);

enum MHD_Result respond_with_text(struct MHD_Connection *connection, unsigned status, const char *text);

/* In the form of a reply of relay.h. It takes over `data`. */
enum MHD_Result respond_with_data(struct MHD_Connection *connection, unsigned status, json_t *data);
enum MHD_Result respond_with_error(struct MHD_Connection *connection, unsigned status, const char *message);
