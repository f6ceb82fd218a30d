#include "app/mcp/version.h"

#include "base/text.h"

static const char *const names[] = {
    [MCP_UNKNOWN] = "",
    [MCP_2024_11_05] = "2024-11-05",
    [MCP_2025_03_26] = "2025-03-26",
    [MCP_2025_06_18] = "2025-06-18",
    [MCP_2025_11_25] = "2025-11-25",
    [MCP_2026_07_28] = "2026-07-28",
};

const char *mcp_version_name(enum mcp_version version)
{
    return names[version];
}

enum mcp_version mcp_version_by_name(const char *name)
{
    for (enum mcp_version version = MCP_LATEST; version > MCP_UNKNOWN; version--)
        if (text_equal(names[version], name))
            return version;
    return MCP_UNKNOWN;
}
