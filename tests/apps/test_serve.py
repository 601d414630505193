import json
import socket
import subprocess
import sys

from mcp import Client, StdioServerParameters

from studio.apps.serve import serving
from tests.support.needs import need

STOCK = {"apps/stock/parts.csv": "sku,name,price\nA1,链条,12.5\n"}


def test_the_app_command_lists_calls_and_refuses(apps):
    need(hasattr(socket, "AF_UNIX"), "needs unix sockets")
    with serving(apps(STOCK)) as folder:

        def app(*words):
            return subprocess.run([sys.executable, folder / "app", *words], capture_output=True, encoding="utf-8")

        assert "- stock" in app().stdout
        assert "price (number)" in app("stock").stdout
        assert json.loads(app("stock", "update_parts", "sku=A1", "price=3").stdout)["row"]["price"] == 3
        assert json.loads(app("stock", "get_parts", '{"sku": "A1"}').stdout)["row"]["name"] == "链条"
        assert json.loads(app("stock", "update_parts", "sku=A1", "name=a\r\n车").stdout)["row"]["name"] == "a\r\n车"
        refused = app("stock", "get_parts", "sku=B2")
        assert (refused.returncode, refused.stdout, refused.stderr) == (1, "", "parts has no row with sku B2.\n")


def test_a_client_that_hangs_or_sends_rubbish_stops_nobody(apps):
    need(hasattr(socket, "AF_UNIX"), "needs unix sockets")
    with (
        socket.socket(socket.AF_UNIX) as silent,
        socket.socket(socket.AF_UNIX) as noisy,
        serving(apps(STOCK)) as folder,
    ):
        silent.connect(str(folder / "apps.sock"))
        noisy.connect(str(folder / "apps.sock"))
        noisy.sendall(b"\xff[[[\n")
        assert noisy.recv(10) == b""
        assert b"stock" in subprocess.check_output([sys.executable, folder / "app"])


async def drive_over_mcp(*arguments):
    async with Client(StdioServerParameters(command=sys.executable, args=list(map(str, arguments)))) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["stock__create_parts"].input_schema["required"] == ["sku"]
        made = await client.call_tool("stock__create_parts", {"sku": "B2", "price": 4})
        assert made.structured_content == {"row": {"sku": "B2", "name": None, "price": 4}}
        refused = await client.call_tool("stock__create_parts", {"sku": "B3", "price": "free"})
        assert refused.is_error and "price" in refused.content[0].text


async def test_a_real_mcp_client_drives_an_app_through_the_socket(apps):
    need(hasattr(socket, "AF_UNIX"), "needs unix sockets")
    state = apps(STOCK)
    with serving(state) as folder:
        await drive_over_mcp(folder / "app", "--mcp")
    assert state.call("stock", "list_parts", {})["total"] == 2


async def test_a_real_mcp_client_drives_the_command(apps, tmp_path):
    apps(STOCK)
    await drive_over_mcp("-m", "studio", "app", "mcp", tmp_path / "shop")
