"""The apps as an MCP server, on the official SDK. Each operation is a tool named <app>__<operation>."""

from typing import Any, TextIO

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from studio import __version__
from studio.apps.command import reply_text
from studio.apps.errors import CallRefused
from studio.apps.state import AppState


def serve_mcp(state: AppState, reading: TextIO | None = None, writing: TextIO | None = None) -> None:
    """Serve one client until it hangs up, on two streams or else on stdin and stdout."""

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(name=operation.tool_name, description=operation.about, input_schema=operation.schema)
            for operation in state.operations()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        app, _, operation = params.name.partition("__")
        try:
            reply = state.call(app, operation, params.arguments or {})
        except CallRefused as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=reply_text(reply))], structured_content=reply)

    async def serve() -> None:
        server: Server[Any] = Server("apps", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        files = [anyio.wrap_file(stream) if stream else None for stream in (reading, writing)]
        async with stdio_server(*files) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
