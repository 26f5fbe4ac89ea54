"""The command line. Heavy imports wait until they are needed, so that --help is quick."""

import os
from typing import Annotated

import typer

from .commands import explain, replay
from .model.defaults import CPU_MODEL, GPU_MODEL, has_cuda, is_zerogpu

LOOPBACK = ("127.0.0.1", "localhost", "::1", "[::1]")

# A traceback's local variables could hold a prompt.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(explain)
app.command()(replay)


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    host: Annotated[
        str | None, typer.Option(envvar="PREFIXLAB_HOST", help="Address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(envvar="PREFIXLAB_PORT", min=1, max=65535, help="Port.", show_default="first free from 7860"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            envvar="PREFIXLAB_MODEL",
            help="Hub id or folder of a full-attention chat model.",
            show_default="SmolLM2-360M-Instruct, or the 1.7B on CUDA",
        ),
    ] = None,
    store_mb: Annotated[
        int | None,
        typer.Option(
            envvar="PREFIXLAB_STORE_MB",
            min=1,
            help="Memory for cached K and V, in MB.",
            show_default="2048, or half of a GPU's free memory",
        ),
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(envvar="PREFIXLAB_PASSWORD", help="The page asks for it, and the API takes only its keys."),
    ] = None,
    engine_url: Annotated[
        str | None,
        typer.Option(envvar="PREFIXLAB_ENGINE_URL", help="A vLLM or llama.cpp server, in place of the local model."),
    ] = None,
) -> None:
    """Prefix Lab: watch a real KV cache get written, read and broken. With no command, serves the page."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if context.invoked_subcommand:
        return
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["GRADIO_SSR_MODE"] = "false"

    if is_zerogpu():
        import spaces  # noqa: F401  (it must come before anything touches CUDA)

    from .backend import Backend
    from .remote.backend import RemoteBackend
    from .remote.server import Server
    from .visitors import Visitors
    from .web.server import launch

    host = host or os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")  # a Space sets that one
    if engine_url:
        backend: Backend = RemoteBackend(model or CPU_MODEL, Server(engine_url, one_user=host in LOOPBACK))
    else:
        gpu = has_cuda()
        backend = Backend(model or (GPU_MODEL if gpu else CPU_MODEL), store_mb, long_sample=gpu)
        if is_zerogpu():
            backend.load()  # ZeroGPU takes the weights from this thread, at the launch
    visitors = Visitors(backend)
    try:
        page, address = launch(visitors, host, port, password)
    except OSError:
        typer.echo("Cannot listen on that address and port. Choose others with --host and --port.", err=True)
        raise typer.Exit(1) from None
    typer.echo(f"Prefix Lab is at {address}")
    visitors.start()
    page.block_thread()


def main() -> None:
    app()
