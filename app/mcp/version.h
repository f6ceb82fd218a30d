/* The versions of the protocol, and what differs between them. */
#pragma once

#include <stdbool.h>

enum mcp_version { MCP_UNKNOWN, MCP_2024_11_05, MCP_2025_03_26, MCP_2025_06_18, MCP_2025_11_25, MCP_2026_07_28 };

#define MCP_LATEST MCP_2026_07_28
#define MCP_LATEST_WITH_HANDSHAKE MCP_2025_11_25

const char *mcp_version_name(enum mcp_version version);
enum mcp_version mcp_version_by_name(const char *name);

/* Such a version has no `initialize`. Each request says what its client can do, and the server sends no requests. */
static inline bool mcp_is_stateless(enum mcp_version version)
{
    return version > MCP_LATEST_WITH_HANDSHAKE;
}

static inline bool mcp_has_batches(enum mcp_version version)
{
    return version == MCP_2025_03_26;
}
