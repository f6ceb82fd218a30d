#include "app/web/server/http.h"

#include "app/web/protocol.h"
#include "app/web/server/api.h"
#include "app/web/server/assets.h"
#include "app/web/server/client.h"
#include "app/web/server/respond.h"
#include "base/text.h"

#define MAX_CONNECTIONS 256U
#define IDLE_SECONDS 120U

/* For the request line and the headers together. */
#define CONNECTION_MEMORY ((size_t)64 << 10)

/* Of a request that needs no token. */
#define MAX_ENTRY_BODY 1024

struct upload {
    struct buf body;
    size_t limit;
};

/* What is kept for a connection. */
struct client {
    bool is_checked;
    const char *objection;
};

static void on_connection(void *server, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode code)
{
    (void)server;
    (void)connection;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *client = calloc(1, sizeof(struct client));
    else
        free(take_pointer(client));
}

static void on_request_end(void *server, struct MHD_Connection *connection, void **context,
                           enum MHD_RequestTerminationCode code)
{
    auto_free struct upload *upload = take_pointer(context);

    (void)server;
    (void)connection;
    (void)code;
    if (upload)
        buf_free(&upload->body);
}

/* At its first request, on its own thread, as the check takes a while. */
static const char *objection_to_sender(struct MHD_Connection *connection)
{
    struct client *client = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

    if (!client)
        return "stile ui is out of memory.\n";
    if (!client->is_checked)
        client->objection = client_objection(socket_of(connection));
    client->is_checked = true;
    return client->objection;
}

static const char *header(struct MHD_Connection *connection, const char *name, const char *fallback)
{
    return text_or(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name), fallback);
}

/* A browser names the origin of every POST, and of a GET only if a script of another site makes it. */
static bool is_from_the_page(const struct server *server, struct MHD_Connection *connection, bool is_post)
{
    const char *origin = header(connection, MHD_HTTP_HEADER_ORIGIN, is_post ? "" : server->origin);

    return text_equal(origin, server->origin) &&
           word_in_list(header(connection, "Sec-Fetch-Site", "none"), "same-origin none");
}

static enum MHD_Result serve_asset(struct MHD_Connection *connection, const char *url)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (text_equal(asset->path, url))
            return respond(connection, MHD_HTTP_OK, asset->type, asset->bytes, asset->size);
    return respond_with_text(connection, MHD_HTTP_NOT_FOUND, "There is no such file.\n");
}

/* After its headers, and before any of its body. A response from here closes the connection. */
static enum MHD_Result begin(struct server *server, struct MHD_Connection *connection, const char *url,
                             const char *method, void **context)
{
    const char *objection = objection_to_sender(connection), *path = after_prefix(url, API_PREFIX);
    bool is_post = text_equal(method, MHD_HTTP_METHOD_POST), needs_token = path && !text_equal(path, ENTRY_PATH);
    size_t limit = needs_token ? MAX_REQUEST_BODY : MAX_ENTRY_BODY;
    struct upload *upload;

    if (objection)
        return respond_with_text(connection, MHD_HTTP_FORBIDDEN, objection);
    if (!text_equal(header(connection, MHD_HTTP_HEADER_HOST, ""), server->host))
        return respond_with_text(connection, MHD_HTTP_MISDIRECTED_REQUEST,
                                 "Open the address that stile ui printed, with 127.0.0.1.\n");
    if (!text_equal(method, MHD_HTTP_METHOD_GET) && !(is_post && path))
        return respond_with_text(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "That method is not served here.\n");
    if (path && !is_from_the_page(server, connection, is_post))
        return respond_with_error(connection, MHD_HTTP_FORBIDDEN, "the request is not from stile's own page");
    if (needs_token && !api_admits(server, connection))
        return respond_with_error(connection, MHD_HTTP_UNAUTHORIZED, "open the address that stile ui printed");
    if (header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING, NULL))
        return respond_with_error(connection, MHD_HTTP_LENGTH_REQUIRED, "a request has to give its length");
    if (strtoull(header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH, "0"), NULL, 10) > limit)
        return respond_with_error(connection, MHD_HTTP_CONTENT_TOO_LARGE,
                                  "the request is too large; the limit is 1 MiB, and 1 KiB for a code");
    upload = calloc(1, sizeof(*upload));
    if (!upload)
        return MHD_NO;
    upload->limit = limit;
    *context = upload;
    return MHD_YES;
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *url, const char *method,
                                  const char *version, const char *bytes, size_t *size, void **context)
{
    struct upload *upload = *context;

    (void)version;
    if (!upload)
        return begin(server, connection, url, method, context);
    if (upload->body.failed || upload->body.length + *size > upload->limit)
        return MHD_NO;
    if (*size) {
        buf_add(&upload->body, bytes, *size);
        *size = 0;
        return MHD_YES;
    }
    if (!after_prefix(url, API_PREFIX))
        return serve_asset(connection, url);
    return api_serve(server, connection, method, url + strlen(API_PREFIX), &upload->body);
}

struct MHD_Daemon *http_start(struct server *server, int listener)
{
    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                            on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                            MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, MHD_OPTION_NOTIFY_CONNECTION,
                            on_connection, NULL, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL, MHD_OPTION_END);
}
