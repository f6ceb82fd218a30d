#include "app/web/server/respond.h"

static const char *const headers[][2] = {
    { "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
      "worker-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'; trusted-types 'none'" },
    { "Cross-Origin-Opener-Policy", "same-origin" },
    { "Cross-Origin-Resource-Policy", "same-origin" },
    { "X-Content-Type-Options", "nosniff" },
    { "Referrer-Policy", "same-origin" },
    { "Cache-Control", "no-store" },
};

enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, const void *bytes,
                        size_t size)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    enum MHD_Result result;

    if (!response)
        return MHD_NO;
    result = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; result == MHD_YES && i < COUNT(headers); i++)
        result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result respond_with_text(struct MHD_Connection *connection, unsigned status, const char *text)
{
    return respond(connection, status, "text/plain; charset=utf-8", text, strlen(text));
}

enum MHD_Result respond_with_data(struct MHD_Connection *connection, unsigned status, json_t *data)
{
    auto_json *reply = json_pack("{s[] so}", "notices", "data", data);
    auto_buf text = { 0 };

    if (!reply || json_add_line(&text, reply) < 0)
        return MHD_NO;
    return respond(connection, status, JSON_TYPE, text.data, text.length);
}

enum MHD_Result respond_with_error(struct MHD_Connection *connection, unsigned status, const char *message)
{
    return respond_with_data(connection, status, json_pack("{so}", "error", json_bytes(message)));
}
